import { createPublicKey, verify } from 'node:crypto'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { bitsOf, type Element, encode, oid, oidOf, partsOf, required, sequence, TAG } from './der.ts'
import { KEY_TYPES, type KeyType, type PublicKey } from './public-key.ts'

export interface Algorithm {
  readonly id: string
  readonly name: string
  readonly keyType: KeyType
  /** EdDSA has its own. */
  readonly digest?: string
}

/** Algorithms whose identifiers differ only in the last number. */
const family = (keyType: KeyType, name: (digest: string) => string, stem: string, last: Record<string, number>) =>
  Object.entries(last).map(([digest, number]) => ({ id: `${stem}.${number}`, name: name(digest), keyType, digest }))

const NIST = '2.16.840.1.101.3.4.3'
const sha3From = (first: number) =>
  Object.fromEntries([224, 256, 384, 512].map((bits, index) => [`sha3-${bits}`, first + index]))
const ecdsa = (digest: string) => `ecdsa-with-${digest.toUpperCase()}`

const ALGORITHMS: readonly Algorithm[] = [
  ...family('RSA', (digest) => `${digest}WithRSAEncryption`, '1.2.840.113549.1.1', {
    md5: 4,
    sha1: 5,
    sha256: 11,
    sha384: 12,
    sha512: 13,
    sha224: 14,
  }),
  ...family('RSA', (digest) => `RSA-${digest.toUpperCase()}`, NIST, sha3From(13)),
  ...family('ECC', ecdsa, '1.2.840.10045.4', { sha1: 1 }),
  ...family('ECC', ecdsa, '1.2.840.10045.4.3', { sha224: 1, sha256: 2, sha384: 3, sha512: 4 }),
  ...family('ECC', (digest) => `ecdsa_with_${digest.toUpperCase()}`, NIST, sha3From(9)),
  ...family('DSA', () => 'dsaWithSHA1', '1.2.840.10040.4', { sha1: 3 }),
  ...family('DSA', (digest) => `dsa_with_${digest.toUpperCase()}`, NIST, {
    sha224: 1,
    sha256: 2,
    sha384: 3,
    sha512: 4,
  }),
  { id: KEY_TYPES.Ed25519, name: 'ED25519', keyType: 'Ed25519' },
  { id: KEY_TYPES.Ed448, name: 'ED448', keyType: 'Ed448' },
]

const RSA_PSS = '1.2.840.113549.1.1.10'

export const algorithmName = (id: string): string =>
  ALGORITHMS.find((each) => each.id === id)?.name ?? (id === RSA_PSS ? 'rsassaPss' : id)

export function algorithmFor({ type }: PublicKey, digest: string, parameter: string): Algorithm {
  const fitting = ALGORITHMS.filter(({ keyType }) => keyType === type)
  const algorithm = fitting.find((each) => (each.digest ?? digest) === digest)
  if (algorithm) return algorithm
  if (fitting.length === 0) throw new ParameterError(parameter, `a key of the type ${type} cannot sign`)
  const hint = `A key of the type ${type} signs with ${fitting.map((each) => each.digest).join(', ')}.`
  throw new ParameterError(parameter, `unsupported digest "${digest}" in ${parameter}`, hint)
}

export const encodeAlgorithm = ({ id, keyType }: Algorithm): Buffer =>
  sequence(oid(id), keyType === 'RSA' && encode(TAG.null))

/** What a certificate and a request have in common. */
export interface Signed {
  readonly bytes: Buffer
  readonly statement: Element
  readonly algorithm: string
  readonly signature: Buffer
}

export function decodeSigned(element: Element): Signed {
  const [statement, algorithm, signature] = partsOf(element)
  const id = oidOf(partsOf(algorithm)[0])
  return { bytes: element.bytes, statement: required(statement), algorithm: id, signature: bitsOf(signature) }
}

export const encodeSigned = (statement: Buffer, algorithm: Algorithm, signature: Buffer): Buffer =>
  sequence(statement, encodeAlgorithm(algorithm), encode(TAG.bits, Buffer.of(0), signature))

export function isSignedBy({ statement, algorithm, signature }: Signed, { type, bytes }: PublicKey): boolean {
  const known = ALGORITHMS.find(({ id, keyType }) => id === algorithm && keyType === type)
  if (!known) return false
  return verify(known.digest, statement.bytes, createPublicKey({ key: bytes, format: 'der', type: 'spki' }), signature)
}
