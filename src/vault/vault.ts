import { createCipheriv, createHmac, pbkdf2Sync, timingSafeEqual } from 'node:crypto'
import { encodingOf, firstBytes } from '../core/disk.ts'
import { MusterError, type Position } from '../core/errors.ts'
import { keepSecret } from '../secrets/secrets.ts'

export const VAULT_HEADER = '$ANSIBLE_VAULT;'

export const isVault = (bytes: Buffer): boolean =>
  new TextDecoder(encodingOf(bytes)).decode(bytes.subarray(0, 64)).startsWith(VAULT_HEADER)

export const isVaultFile = (path: string): boolean => isVault(firstBytes(path, 64))

export interface Vault {
  /** The content of an encrypted file. */
  open(envelope: string, at: Position): Buffer
  /** The text of a `!vault` value, which is masked from then on. */
  openText(envelope: string, at: Position): string
}

/** Each password is tried in turn, whatever vault id the data names. */
export function createVault(passwords: readonly string[]): Vault {
  for (const password of passwords) keepSecret(password)

  function open(text: string, at: Position): Buffer {
    const envelope = parseEnvelope(text, at)
    for (const password of passwords) {
      const content = decrypt(envelope, password)
      if (content) return content
    }
    const cause = passwords.length === 0 ? 'no vault password was given' : 'the vault password does not open it'
    throw new MusterError(`this is encrypted, and ${cause}`, {
      at,
      hint: 'Give its password with --vault-password-file, --vault-id or --ask-vault-pass.',
    })
  }

  return {
    open,
    openText(envelope, at) {
      const text = open(envelope, at).toString()
      keepSecret(text, 'vault')
      return text
    },
  }
}

interface Envelope {
  readonly salt: Buffer
  readonly signature: Buffer
  readonly ciphertext: Buffer
}

function parseEnvelope(text: string, at: Position): Envelope {
  const body = /^\s*\$ANSIBLE_VAULT;1\.[12];AES256(?:;\S*)?\s([\s\da-fA-F]+)$/.exec(text)?.[1] ?? ''
  const fields = Buffer.from(body.replace(/\s/g, ''), 'hex').toString().split('\n')
  const [salt, signature, ciphertext] = fields.map((field) => Buffer.from(field, 'hex'))
  if (salt && signature?.length === 32 && ciphertext?.length) return { salt, signature, ciphertext }
  throw new MusterError('this vault is damaged, or is not in format 1.1 or 1.2', {
    at,
    hint: 'A vault is a line such as $ANSIBLE_VAULT;1.1;AES256 followed by lines of hexadecimal digits.',
  })
}

function keysOf(password: string, salt: Buffer) {
  const bytes = pbkdf2Sync(password, salt, 10_000, 80, 'sha256')
  return {
    // In counter mode, encrypting and decrypting are the same.
    crypt: (data: Buffer) => createCipheriv('aes-256-ctr', bytes.subarray(0, 32), bytes.subarray(64)).update(data),
    sign: (ciphertext: Buffer) => createHmac('sha256', bytes.subarray(32, 64)).update(ciphertext).digest(),
  }
}

// The ansible-vault package returns only text, which would corrupt an encrypted keystore or archive.
function decrypt({ salt, signature, ciphertext }: Envelope, password: string): Buffer | undefined {
  const { crypt, sign } = keysOf(password, salt)
  if (!timingSafeEqual(sign(ciphertext), signature)) return undefined
  const padded = crypt(ciphertext)
  return padded.subarray(0, padded.length - (padded.at(-1) ?? 0))
}

/** The label in its header, if it has one. */
export const vaultIdOf = (envelope: string): string | undefined =>
  /^\s*\$ANSIBLE_VAULT;1\.2;AES256;(\S+)/.exec(envelope)?.[1]

export function sealVault(text: string | Buffer, password: string, salt: Buffer, vaultId: string): string {
  keepSecret(password)
  const { crypt, sign } = keysOf(password, salt)
  const padding = 16 - (Buffer.byteLength(text) % 16)
  const ciphertext = crypt(Buffer.concat([Buffer.from(text), Buffer.alloc(padding, padding)]))
  const fields = [salt, sign(ciphertext), ciphertext].map((field) => field.toString('hex'))
  const body = Buffer.from(fields.join('\n')).toString('hex')
  const header = vaultId === '' || vaultId === 'default' ? '1.1;AES256' : `1.2;AES256;${vaultId}`
  return `${VAULT_HEADER}${header}\n${body.replace(/.{1,80}/g, '$&\n')}`
}
