import { createHash, getHashes } from 'node:crypto'
import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { toText } from '../../python/text.ts'
import { hashPassword } from '../password-hash.ts'
import { Bytes, decode, encode } from '../runtime/bytes.ts'
import { asInteger, asText, flag, optional } from '../runtime/convert.ts'
import { bare, type Routines, takes } from '../runtime/routine.ts'

export const bytesOf = (value: Value, encoding?: string): Buffer =>
  value instanceof Bytes ? value.bytes : encode(toText(value), encoding)

function digest(value: Value, name: string): string {
  const algorithm = name
    .toLowerCase()
    .replace('_', '-')
    .replace(/^blake2b$/, '$&512')
    .replace(/^blake2s$/, '$&256')
  if (getHashes().includes(algorithm)) return createHash(algorithm).update(bytesOf(value)).digest('hex')
  throw new MusterError(`unknown hash "${name}"`, { hint: 'Try md5, sha1, sha256 or sha512.' })
}

function fromBase64(text: string): Buffer {
  const [, digits = '', padding = ''] = /^([^=]*)(=*)/.exec(text.replace(/[^A-Za-z\d+/=]/g, '')) ?? []
  const spare = digits.length % 4
  if (spare === 0 || (spare > 1 && spare + padding.length >= 4)) return Buffer.from(digits, 'base64')
  throw new MusterError('this is not base64: it is cut short, or lacks its "=" padding')
}

const ANSIBLE_NAMESPACE = '361E6D51-FAEC-444A-9079-341386DA8E2E'

/** A version 5 UUID. */
function uuidOf(value: Value, namespace: string): string {
  const space = namespace.replace(/^urn:uuid:|[-{}]/g, '')
  if (!/^[\da-f]{32}$/i.test(space)) throw new MusterError(`the namespace "${namespace}" is not a UUID`)
  const bytes = createHash('sha1').update(space, 'hex').update(bytesOf(value)).digest()
  bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x50, 6)
  bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8)
  return bytes.toString('hex', 0, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
}

export const ENCODING_FILTERS: Routines = {
  b64encode: takes('encoding? urlsafe?', (value, encoding, urlSafe) => {
    const text = bytesOf(value, optional(encoding, asText)).toString('base64')
    return flag(urlSafe) ? text.replaceAll('+', '-').replaceAll('/', '_') : text
  }),
  b64decode: takes('encoding? urlsafe?', (value, encoding, urlSafe) => {
    const text = flag(urlSafe) ? toText(value).replaceAll('-', '+').replaceAll('_', '/') : toText(value)
    return decode(fromBase64(text), optional(encoding, asText))
  }),
  hash: takes('hashtype?', (value, name = 'sha1') => digest(value, asText(name))),
  md5: bare((value) => digest(value, 'md5')),
  sha1: bare((value) => digest(value, 'sha1')),
  checksum: bare((value) => digest(value, 'sha1')),
  to_uuid: takes('namespace?', (value, namespace = ANSIBLE_NAMESPACE) => uuidOf(value, asText(namespace))),
  password_hash: takes(
    'hashtype? salt? salt_size? rounds? ident?',
    (value, scheme = 'sha512', salt, saltSize, rounds, ident) =>
      hashPassword(asText(value), asText(scheme), {
        salt: optional(salt, toText),
        saltSize: optional(saltSize, asInteger),
        rounds: optional(rounds, asInteger),
        ident: optional(ident, toText),
      }),
  ),
}
