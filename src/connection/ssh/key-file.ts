import { createPrivateKey, type KeyObject } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import ssh2, { type ParsedKey } from 'ssh2'
import { codeOf, MusterError, messageOf } from '../../core/errors.ts'
import { keepSecret } from '../../secrets/secrets.ts'
import { MAGIC, openSshHeader } from './openssh-header.ts'
import type { Ask } from './questions.ts'

const PASSPHRASE_TRIES = 3

export interface KeyFile {
  /** In SSH's wire format, where it can be had without a passphrase. An agent may hold the other half. */
  readonly publicKey: Buffer | undefined
  readonly locked: boolean
  /** Why only the `ssh` program can use it. */
  readonly beyondSsh2: string | undefined
  /** Rejects with the reason why it cannot be used. */
  privateKey(): Promise<ParsedKey>
}

/** Reads a private key. Decrypting one takes most of a second, so that is done once, and only when needed. */
export function readKeyFile(path: string, ask: Ask | undefined): KeyFile {
  const text = readKeyText(path)
  const header = openSshHeader(text)
  const encrypted = header ? header.cipher !== 'none' : text.includes('ENCRYPTED')
  const isPublic = !text.includes('PRIVATE KEY') && !text.startsWith('PuTTY')
  const beside = () => (existsSync(`${path}.pub`) ? readKeyText(`${path}.pub`) : '')
  const blob = header ? undefined : /^\S+ (AAAA\S+)/.exec(isPublic ? text : beside())?.[1]
  const publicKey = blob ? Buffer.from(blob, 'base64') : header?.publicKey

  async function unlock(): Promise<ParsedKey> {
    if (isPublic) throw new MusterError(`${path} is not a private key`)
    if (!encrypted) {
      return parse(text, undefined) ?? Promise.reject(new MusterError(`${path} is not a valid private key`))
    }
    if (!ask) {
      throw new MusterError(`${path} needs a passphrase, and there is no terminal to ask on: add it to ssh-agent`)
    }
    for (let tries = 0; tries < PASSPHRASE_TRIES; tries++) {
      const passphrase = await ask(`Passphrase for ${path}: `, { hidden: true })
      keepSecret(passphrase)
      const key = parse(text, passphrase)
      if (key) return key
    }
    throw new MusterError(`the passphrase for ${path} was wrong`)
  }

  let unlocked: Promise<ParsedKey> | undefined
  const reasons = [
    existsSync(`${path}-cert.pub`) && `the certificate ${path}-cert.pub`,
    /^.{4}(sk-|[\w-]+-cert-v01)/s.test(publicKey?.toString('latin1') ?? '') && `the kind of key in ${path}`,
    header?.cipher.startsWith('chacha20') && `the cipher of ${path}`,
  ]
  return {
    publicKey,
    locked: encrypted || isPublic,
    beyondSsh2: reasons.find((reason) => typeof reason === 'string'),
    privateKey: () => (unlocked ??= unlock()),
  }
}

function readKeyText(path: string): string {
  try {
    return readFileSync(path, 'utf8').trim()
  } catch (error) {
    throw new MusterError(codeOf(error) === 'ENOENT' ? `the key file ${path} does not exist` : messageOf(error))
  }
}

function parse(text: string, passphrase: string | undefined): ParsedKey | undefined {
  try {
    const isPkcs8 = /BEGIN (ENCRYPTED )?PRIVATE KEY/.test(text)
    const parsed = ssh2.utils.parseKey(
      isPkcs8 ? respell(createPrivateKey({ key: text, passphrase })) : text,
      passphrase,
    )
    return parsed instanceof Error ? undefined : [parsed].flat()[0]
  } catch {
    return undefined
  }
}

/** ssh2 does not read PKCS8, and reads Ed25519 only in OpenSSH's format. */
function respell(key: KeyObject): string | Buffer {
  if (key.asymmetricKeyType !== 'ed25519') {
    return key.export({ format: 'pem', type: key.asymmetricKeyType === 'ec' ? 'sec1' : 'pkcs1' })
  }
  const number = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex')
  const strings = (...values: (string | Buffer)[]) =>
    Buffer.concat(values.flatMap((value) => [number(value.length), Buffer.from(value)]))
  const { x = '', d = '' } = key.export({ format: 'jwk' })
  const [point, seed] = [Buffer.from(x, 'base64url'), Buffer.from(d, 'base64url')]
  const publicKey = strings('ssh-ed25519', point)
  const padding = Buffer.from([1, 2, 3, 4, 5])
  const secret = Buffer.concat([number(0), number(0), publicKey, strings(Buffer.concat([seed, point]), ''), padding])
  const body = Buffer.concat([Buffer.from(MAGIC), strings('none', 'none', ''), number(1), strings(publicKey, secret)])
  return `-----BEGIN OPENSSH PRIVATE KEY-----\n${body.toString('base64')}\n-----END OPENSSH PRIVATE KEY-----`
}
