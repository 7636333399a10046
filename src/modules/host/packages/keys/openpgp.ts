import { createHash } from 'node:crypto'
import { MusterError } from '../../../../core/errors.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'

/** A public key with its subkeys, names and signatures. Nothing here verifies any of them. */
export interface PublicKey {
  /** In upper-case hexadecimal: the primary key's first, then its subkeys'. */
  readonly fingerprints: readonly [string, ...string[]]
  readonly bytes: Buffer
}

const [PRIMARY_KEY, SUBKEY] = [6, 14]
const ARMORED = /-----BEGIN PGP PUBLIC KEY BLOCK-----(.*?)-----END PGP PUBLIC KEY BLOCK-----/gs

function dearmor(content: Buffer): Buffer {
  const blocks = [...content.toString('latin1').matchAll(ARMORED)]
  if (blocks.length === 0) return content
  const base64 = (block = '') => block.split('\n').filter((row) => /^\s*[\w+/][\w+/=]*\s*$/.test(row))
  return Buffer.concat(blocks.map(([, block]) => Buffer.from(base64(block).join(''), 'base64')))
}

/** The packet that starts at `at` (RFC 9580, section 4.2). Throws a RangeError if there is none. */
function packetAt(bytes: Buffer, at: number) {
  const [head, first] = [bytes.readUInt8(at), bytes.readUInt8(at + 1)]
  const sized = (tag: number, headerLength: number, length: number) => {
    const end = at + headerLength + length
    if (head < 0x80 || end > bytes.length) throw new RangeError('not a packet')
    return { tag, body: bytes.subarray(at + headerLength, end), end }
  }
  if (head < 0xc0) {
    const width = 1 << (head & 3)
    return sized((head >> 2) & 15, 1 + width, bytes.readUIntBE(at + 1, width))
  }
  if (first < 192) return sized(head & 63, 2, first)
  if (first < 224) return sized(head & 63, 3, ((first - 192) << 8) + bytes.readUInt8(at + 2) + 192)
  return sized(head & 63, 6, bytes.readUInt32BE(at + 2))
}

function fingerprintOf(body: Buffer): string {
  const [version = 4] = body
  const prefix = version <= 4 ? Buffer.of(0x99, 0, 0) : Buffer.of(0x95 + version, 0, 0, 0, 0)
  prefix.writeUIntBE(body.length, 1, prefix.length - 1)
  const hash = createHash(version <= 4 ? 'sha1' : 'sha256')
  return hash.update(prefix).update(body).digest('hex').toUpperCase()
}

/** The keys in a keyring or an armored text; `undefined` if it is neither. */
export function readKeys(content: Buffer): PublicKey[] | undefined {
  const bytes = dearmor(content)
  const keys: { fingerprints: [string, ...string[]]; start: number }[] = []
  try {
    for (let at = 0; at < bytes.length; ) {
      const { tag, body, end } = packetAt(bytes, at)
      if (tag === PRIMARY_KEY) keys.push({ fingerprints: [fingerprintOf(body)], start: at })
      else if (keys.length === 0) return undefined
      else if (tag === SUBKEY) keys.at(-1)?.fingerprints.push(fingerprintOf(body))
      at = end
    }
  } catch (error) {
    if (error instanceof RangeError) return undefined
    throw error
  }
  return keys.map(({ fingerprints, start }, index) => ({
    fingerprints,
    bytes: bytes.subarray(start, keys[index + 1]?.start),
  }))
}

export function requireKeys(content: Buffer, source: string): [PublicKey, ...PublicKey[]] {
  const [first, ...others] = readKeys(content) ?? []
  if (!first) throw new MusterError(`${source} is not an OpenPGP public key`)
  return [first, ...others]
}

export function armor(keys: readonly PublicKey[]): string {
  const bytes = Buffer.concat(keys.map((key) => key.bytes))
  const checksum = Buffer.alloc(3)
  checksum.writeUIntBE(crc24(bytes), 0, 3)
  const body = `${bytes.toString('base64').replace(/.{1,64}/g, '$&\n')}=${checksum.toString('base64')}`
  return `-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n${body}\n-----END PGP PUBLIC KEY BLOCK-----\n`
}

// The standard has made this checksum optional, but rpm before 4.19 wants it.
function crc24(bytes: Buffer): number {
  let crc = 0xb704ce
  for (const byte of bytes) {
    crc ^= byte << 16
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & 0x800000 ? 0x1864cfb : 0)
  }
  return crc
}

export const looksLikeKeyId = (text: string): boolean =>
  /^(0x)?([\da-f]{8}|[\da-f]{16,})$/i.test(text.replaceAll(' ', ''))

/** A fingerprint, or its last 8 or 16 digits. */
export function parseKeyId(text: string, parameter: string): string {
  if (looksLikeKeyId(text)) return text.replace(/^0x| /gi, '').toUpperCase()
  throw new ParameterError(parameter, `Invalid key_id: ${text}`, 'Give a fingerprint, or its last 8 or 16 digits.')
}

export const hasId = (key: PublicKey, id: string): boolean => key.fingerprints.some((each) => each.endsWith(id))
