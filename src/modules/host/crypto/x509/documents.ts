// Certificates (RFC 5280) and certificate signing requests (RFC 2986).
import {
  decodeFile,
  type Element,
  encode,
  integer,
  integerOf,
  nestedField,
  oid,
  oidOf,
  partsOf,
  partTagged,
  required,
  sequence,
  TAG,
} from './der.ts'
import { decodeName } from './distinguished-name.ts'
import { decodeExtensions, type Extensions, encodeExtensions } from './extensions.ts'
import { decodePublicKey, type PublicKey } from './public-key.ts'
import { type Algorithm, decodeSigned, encodeAlgorithm, type Signed } from './signature.ts'
import { decodeTime, encodeTime } from './time.ts'

export const REQUEST = 'CERTIFICATE REQUEST'
export const CERTIFICATE = 'CERTIFICATE'

const REQUESTED_EXTENSIONS = '1.2.840.113549.1.9.14'

export interface Request {
  readonly subject: Element
  readonly publicKey: PublicKey
  readonly extensions: Extensions
}

export interface Certificate extends Request {
  readonly version: number
  readonly serial: bigint
  readonly issuer: Element
  readonly notBefore: Date
  readonly notAfter: Date
}

/** Read through at once, so that damage shows now. */
function checkedName(name: Element | undefined): Element {
  decodeName(name)
  return required(name)
}

export function decodeRequest(content: Buffer): Request & Signed {
  const signed = decodeSigned(decodeFile(content, REQUEST))
  const [, subject, key, attributes] = partsOf(signed.statement)
  const pairs = partsOf(attributes).map(partsOf)
  const [, values] = pairs.find(([id]) => oidOf(id) === REQUESTED_EXTENSIONS) ?? []
  const extensions = decodeExtensions(partsOf(values)[0])
  return { ...signed, subject: checkedName(subject), publicKey: decodePublicKey(key), extensions }
}

/** The part that is signed. */
export function requestStatement({ subject, publicKey, extensions }: Request): Buffer {
  const requested = sequence(oid(REQUESTED_EXTENSIONS), encode(TAG.set, encodeExtensions(extensions)))
  return sequence(integer(0), subject.bytes, publicKey.bytes, encode(nestedField(0), extensions.size > 0 && requested))
}

export function decodeCertificate(content: Buffer): Certificate & Signed {
  const signed = decodeSigned(decodeFile(content, CERTIFICATE))
  const version = partTagged(signed.statement, nestedField(0))
  const [serial, , issuer, validity, subject, key] = partsOf(signed.statement).slice(version ? 1 : 0)
  const [notBefore, notAfter] = partsOf(validity)
  return {
    ...signed,
    version: version ? Number(integerOf(partsOf(version)[0])) + 1 : 1,
    serial: integerOf(serial),
    issuer: checkedName(issuer),
    notBefore: decodeTime(notBefore),
    notAfter: decodeTime(notAfter),
    subject: checkedName(subject),
    publicKey: decodePublicKey(key),
    extensions: decodeExtensions(partsOf(partTagged(signed.statement, nestedField(3)))[0]),
  }
}

/** The part that is signed. */
export function certificateStatement(certificate: Certificate, algorithm: Algorithm): Buffer {
  const { version, serial, issuer, notBefore, notAfter, subject, publicKey, extensions } = certificate
  return sequence(
    encode(nestedField(0), integer(version - 1)),
    integer(serial),
    encodeAlgorithm(algorithm),
    issuer.bytes,
    sequence(encodeTime(notBefore), encodeTime(notAfter)),
    subject.bytes,
    publicKey.bytes,
    extensions.size > 0 && encode(nestedField(3), encodeExtensions(extensions)),
  )
}
