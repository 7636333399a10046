// Works with a private key through the host's openssl, so that only its public half comes back.
import type { Completed, RunOptions } from '../../../connection/connection.ts'
import { hostPath, lines, type Script, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { path, text } from '../../sdk/params.ts'
import { literalPath } from '../shared/path-script.ts'
import { needs, survey } from '../shared/survey.ts'
import { MissingInput, placeOf, type Source } from './inputs.ts'
import { decodeFile, encode, integer, oid, sequence, TAG } from './x509/der.ts'
import { decodePublicKey, KEY_TYPES, type KeyType, type PublicKey } from './x509/public-key.ts'
import { type Algorithm, encodeSigned } from './x509/signature.ts'

export const passphraseParam = () => text().secret().unsetIfEmpty()

export const keyParams = {
  privatekey_path: path(),
  privatekey_content: text().secret(),
  privatekey_passphrase: passphraseParam(),
}

export interface KeySource extends Source {
  readonly passphrase: string | undefined
  /** The file may hold the bare bytes of a key of this type. */
  readonly rawType?: KeyType
  /** The path is muster's own, so nothing in it is expanded. */
  readonly literal?: boolean
}

export type KeyFormat = 'pkcs1' | 'pkcs8' | 'raw'

export interface PrivateKey {
  readonly source: KeySource
  readonly publicKey: PublicKey
  readonly format: KeyFormat
}

export const RAW_BYTES: Partial<Record<KeyType, number>> = { Ed25519: 32, X25519: 32, Ed448: 57, X448: 56 }

/** For `-passin` and `-passout`, since a command line is public. */
export const PASSPHRASE = 'env:MUSTER_PASSPHRASE'

export const withPassphrase = (passphrase = ''): RunOptions => ({
  environment: new Map([['MUSTER_PASSPHRASE', passphrase]]),
})

/** An openssl that cannot even start must not be taken for a key that cannot be read. */
export const NEEDS_OPENSSL = lines([needs('openssl'), sh`openssl version >/dev/null || exit`])

/** A command that prints bytes which are no secret. */
export const printBytes = (bytes: Buffer): Script =>
  sh`printf ${[...bytes].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')}`

/** What PKCS #8 puts before the bare bytes. */
function rawPrefix(type: KeyType, length: number): Buffer {
  const key = encode(TAG.octets, encode(TAG.octets, Buffer.alloc(length)))
  return sequence(integer(0), sequence(oid(KEY_TYPES[type])), key).subarray(0, -length)
}

const wordOf = ({ path = '', literal }: KeySource) => (literal ? literalPath(path) : hostPath(path))

/** OpenSSL 1.1.1 finds no key behind one. */
const DROP_BYTE_ORDER_MARK = sh`LC_ALL=C sed ${'1s/^\uFEFF//'}`

/** Defines `stored`, which prints the key as it is kept, and `pkey`, which is `openssl pkey` on it. */
function defineKey(source: KeySource): Script {
  const { rawType } = source
  const length = rawType && RAW_BYTES[rawType]
  return lines([
    source.path ? sh`stored() { cat <${wordOf(source)}; }` : sh`text=$(cat); stored() { printf '%s\n' "$text"; }`,
    sh`pkey() { stored | ${DROP_BYTE_ORDER_MARK} | openssl pkey -passin ${PASSPHRASE} "$@"; }`,
    rawType &&
      length !== undefined &&
      sh`if [ $(stored | wc -c) -eq ${length} ]; then
pkey() { { ${printBytes(rawPrefix(rawType, length))}; stored; } | openssl pkey -inform DER "$@"; }; fi`,
  ])
}

const optionsFor = ({ content, passphrase }: KeySource): RunOptions => ({
  ...withPassphrase(passphrase),
  stdin: content,
})

/** The key's header says how it is kept, and holds nothing of the key. */
export const PRINT_HEADER = sh`LC_ALL=C grep -aoE 'BEGIN [A-Z ]*PRIVATE KEY|Proc-Type: 4,ENCRYPTED'`

export const formatOf = (header: string): KeyFormat =>
  /BEGIN (ENCRYPTED )?PRIVATE/.test(header) ? 'pkcs8' : header ? 'pkcs1' : 'raw'

/** Ends the script unless the file can be read to its end. */
export const mustOpen = (file: Script): Script => sh`cat -- ${file} >/dev/null || exit`

/** A key is `unreadable` too if it has no passphrase and the task gives one. */
export async function readKey(host: Host, source: KeySource): Promise<PrivateKey | 'missing' | 'unreadable'> {
  const ifThere = (script: Script) => (source.path ? sh`if [ -f ${wordOf(source)} ]; then ${script}; fi` : script)
  const { present, header, publicKey } = await survey(
    host,
    {
      present: ifThere(
        lines([source.path ? mustOpen(wordOf(source)) : false, NEEDS_OPENSSL, defineKey(source), sh`echo`]),
      ),
      header: ifThere(sh`stored | ${PRINT_HEADER}`),
      publicKey: ifThere(sh`pkey -pubout`),
    },
    optionsFor(source),
  )
  if (!present.text) return 'missing'
  if (header.status > 1 || publicKey.status > 1) {
    const status = Math.max(header.status, publicKey.status)
    throw new MusterError(`a program ended with status ${status} while it read ${placeOf(source)}`)
  }
  if (!publicKey.ok || (source.passphrase && !header.text.includes('ENCRYPTED'))) return 'unreadable'
  const decoded = decodePublicKey(decodeFile(Buffer.from(publicKey.text), 'PUBLIC KEY'))
  return { source, publicKey: decoded, format: formatOf(header.text) }
}

export const unreadableKey = (source: KeySource): MusterError =>
  new MusterError(`unable to read the key in ${placeOf(source)}: it is damaged, or has another passphrase`, {
    hint: source.passphrase ? 'Correct the passphrase, or give none if the key has none.' : 'Give its passphrase.',
  })

/** A key that the task needs, and does not make. */
export async function requireKey(host: Host, source: KeySource): Promise<PrivateKey> {
  const key = await readKey(host, source)
  if (key === 'missing') throw new MissingInput('private key', source)
  if (key === 'unreadable') throw unreadableKey(source)
  return key
}

/** Runs a script that can call `pkey`. */
export const runWithKey = (host: Host, source: KeySource, script: Script): Promise<Completed> =>
  host.run(lines([defineKey(source), script]), optionsFor(source))

/** The output of a script that calls openssl, which fills its errors with rows of dots while it looks for primes. */
export function outputOf(completed: Completed, purpose: string): Buffer {
  if (completed.status === 0) return completed.stdout
  const said = completed.stderr.toString().replace(/^[.+*]+$\n?/gm, '')
  throw failureOf({ ...completed, stdout: Buffer.alloc(0) }, `could not ${purpose}: ${said.trim()}`)
}

/** Gives the certificate or request that the statement makes with the key's signature. */
export async function sign(host: Host, { source }: PrivateKey, statement: Buffer, algorithm: Algorithm) {
  const tooOld = `${algorithm.keyType} keys sign only with OpenSSL 3. Use an ECC or RSA key on this host.`
  // EdDSA takes its message only from a file.
  const script = algorithm.digest
    ? sh`pkey | { ${printBytes(statement)} | openssl dgst -${algorithm.digest} -sign /dev/fd/3; } 3<&0`
    : sh`openssl pkeyutl -help 2>&1 | grep -q rawin || { echo ${tooOld} >&2; exit 1; }
message=$(mktemp) || exit; trap 'rm -f "$message"' EXIT; ${printBytes(statement)} >"$message" || exit
pkey | openssl pkeyutl -sign -rawin -inkey /dev/stdin -in "$message"`
  const signature = outputOf(await runWithKey(host, source, script), `sign with ${placeOf(source)}`)
  return encodeSigned(statement, algorithm, signature)
}
