import { createHash, ECDH } from 'node:crypto'
import {
  bitsOf,
  colonHex,
  decode,
  type Element,
  integerOf,
  Malformed,
  oidOf,
  partsOf,
  required,
  TAG,
  toPem,
  unsigned,
} from './der.ts'

export const KEY_TYPES = {
  RSA: '1.2.840.113549.1.1.1',
  DSA: '1.2.840.10040.4.1',
  ECC: '1.2.840.10045.2.1',
  Ed25519: '1.3.101.112',
  Ed448: '1.3.101.113',
  X25519: '1.3.101.110',
  X448: '1.3.101.111',
} as const
export type KeyType = keyof typeof KEY_TYPES

/** By their names in the TLS registry. */
export const CURVES = {
  secp192r1: '1.2.840.10045.3.1.1',
  secp224r1: '1.3.132.0.33',
  secp256k1: '1.3.132.0.10',
  secp256r1: '1.2.840.10045.3.1.7',
  secp384r1: '1.3.132.0.34',
  secp521r1: '1.3.132.0.35',
  brainpoolP256r1: '1.3.36.3.3.2.8.1.1.7',
  brainpoolP384r1: '1.3.36.3.3.2.8.1.1.11',
  brainpoolP512r1: '1.3.36.3.3.2.8.1.1.13',
  sect163k1: '1.3.132.0.1',
  sect163r2: '1.3.132.0.15',
  sect233k1: '1.3.132.0.26',
  sect233r1: '1.3.132.0.27',
  sect283k1: '1.3.132.0.16',
  sect283r1: '1.3.132.0.17',
  sect409k1: '1.3.132.0.36',
  sect409r1: '1.3.132.0.37',
  sect571k1: '1.3.132.0.38',
  sect571r1: '1.3.132.0.39',
} as const

export const keysOf = <K extends string>(table: Readonly<Record<K, unknown>>): K[] => Object.keys(table) as K[]

export const opensslCurve = (curve: string): string => curve.replace(/^secp(192|256)r1$/, 'prime$1v1')

export interface PublicKey {
  /** As a certificate holds it. */
  readonly bytes: Buffer
  readonly type: KeyType | `unknown (${string})`
  /** Its numbers, as results name them. */
  readonly data: { readonly size?: number; readonly curve?: string } & Readonly<
    Record<string, number | bigint | string>
  >
}

export const bitLength = (number: bigint): number => number.toString(2).length

/** A result holds a `bigint` only beyond the safe integers. */
export const resultNumber = (number: bigint): number | bigint =>
  Number.isSafeInteger(Number(number)) ? Number(number) : number

function uncompressed(point: Buffer, curve: string): Buffer {
  try {
    return Buffer.from(ECDH.convertKey(point, opensslCurve(curve)))
  } catch {
    throw new Malformed()
  }
}

function pointData(parameters: Element | undefined, point: Buffer): PublicKey['data'] {
  const curve = keysOf(CURVES).find((name) => parameters?.tag === TAG.oid && CURVES[name] === oidOf(parameters))
  if (!curve) return {}
  const whole = uncompressed(point, curve)
  const middle = (whole.length + 1) / 2
  const [x, y] = [unsigned(whole.subarray(1, middle)), unsigned(whole.subarray(middle))]
  return { curve, x, y, exponent_size: Number(/\d{3}/.exec(curve)) }
}

function dataOf(type: KeyType | undefined, parameters: Element | undefined, key: Buffer): PublicKey['data'] {
  if (type === 'ECC') return pointData(parameters, key)
  if (type === 'RSA') {
    const [modulus, exponent] = partsOf(decode(key)).map(integerOf)
    return {
      size: bitLength(required(modulus)),
      modulus: required(modulus),
      exponent: resultNumber(required(exponent)),
    }
  }
  if (type !== 'DSA') return {}
  const [p, q, g] = partsOf(parameters).map(integerOf)
  return { size: bitLength(required(p)), p: required(p), q: required(q), g: required(g), y: integerOf(decode(key)) }
}

export function decodePublicKey(element: Element | undefined): PublicKey {
  const [algorithm, key] = partsOf(element)
  const [id, parameters] = partsOf(algorithm)
  const type = keysOf(KEY_TYPES).find((name) => KEY_TYPES[name] === oidOf(id))
  const data = dataOf(type, parameters, bitsOf(key))
  return { bytes: required(element).bytes, type: type ?? `unknown (${oidOf(id)})`, data }
}

export const publicPem = ({ bytes }: PublicKey): string => toPem('PUBLIC KEY', bytes)

/** As in `RSA 4096`. */
export const keyText = (type: string, detail: string | number | undefined): string => `${type} ${detail ?? ''}`.trim()

export const isSameKey = (one: PublicKey, other: PublicKey): boolean => one.bytes.equals(other.bytes)

/** The first of RFC 5280's ways to name a key. */
export const keyIdentifier = ({ bytes }: PublicKey): Buffer =>
  createHash('sha1')
    .update(bitsOf(partsOf(decode(bytes))[1]))
    .digest()

const SUMS = {
  ...Object.fromEntries(['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'].map((name) => [name, name])),
  ...Object.fromEntries([224, 256, 384, 512].map((bits) => [`sha3_${bits}`, `sha3-${bits}`])),
  shake_128: 'shake128',
  shake_256: 'shake256',
  blake2b: 'blake2b512',
  blake2s: 'blake2s256',
}

/** By each sum that Python guarantees. */
export function fingerprints(bytes: Buffer): Record<string, string> {
  const sum = (name: string) => createHash(name, name.startsWith('shake') ? { outputLength: 32 } : {}).update(bytes)
  return Object.fromEntries(Object.entries(SUMS).map(([label, name]) => [label, colonHex(sum(name).digest())]))
}
