// The encoding of certificates, requests and keys: ASN.1's DER, and PEM around it.
import { MusterError } from '../../../../core/errors.ts'

export const TAG = {
  boolean: 0x01,
  integer: 0x02,
  bits: 0x03,
  octets: 0x04,
  null: 0x05,
  oid: 0x06,
  utf8: 0x0c,
  printable: 0x13,
  teletex: 0x14,
  ascii: 0x16,
  utcTime: 0x17,
  generalizedTime: 0x18,
  utf16: 0x1e,
  sequence: 0x30,
  set: 0x31,
} as const

/** The tag `[number]` of a plain value, and of one that holds others. */
export const plainField = (number: number): number => 0x80 + number
export const nestedField = (number: number): number => 0xa0 + number

export interface Element {
  readonly tag: number
  readonly body: Buffer
  /** With its tag and length. */
  readonly bytes: Buffer
}

export class Malformed extends MusterError {
  constructor() {
    super('its encoding is damaged')
  }
}

/** For a part that the format requires. */
export function required<T>(part: T | undefined): T {
  if (part === undefined) throw new Malformed()
  return part
}

/** What `read` gives, or `undefined` if the bytes are not what it expects. */
export function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (error instanceof Malformed) return undefined
    throw error
  }
}

/** The element with which the bytes start. */
export function decode(bytes: Buffer): Element {
  const [tag, first] = [required(bytes[0]), required(bytes[1])]
  const start = first < 0x80 ? 2 : 2 + first - 0x80
  const end = start + (first < 0x80 ? first : Number(unsigned(bytes.subarray(2, start))))
  if (end > bytes.length) throw new Malformed()
  return { tag, body: bytes.subarray(start, end), bytes: bytes.subarray(0, end) }
}

/** The elements inside one, of which an absent one has none. */
export function partsOf(element: Element | undefined): Element[] {
  const parts: Element[] = []
  for (let rest = element?.body; rest?.length; ) {
    const part = decode(rest)
    parts.push(part)
    rest = rest.subarray(part.bytes.length)
  }
  return parts
}

export const partTagged = (element: Element | undefined, tag: number): Element | undefined =>
  partsOf(element).find((part) => part.tag === tag)

export const unsigned = (bytes: Buffer): bigint => BigInt(`0x0${bytes.toString('hex')}`)

export const integerOf = (element: Element | undefined): bigint => {
  const { body } = required(element)
  return BigInt.asIntN(body.length * 8, unsigned(body))
}

/** The bytes of a bit string, without the count of its unused bits. */
export const bitsOf = (element: Element | undefined): Buffer => required(element).body.subarray(1)

export function oidOf(element: Element | undefined): string {
  const numbers: bigint[] = []
  let number = 0n
  for (const byte of required(element).body) {
    number = number * 128n + BigInt(byte & 0x7f)
    if (byte >= 0x80) continue
    numbers.push(number)
    number = 0n
  }
  const joined = required(numbers.shift())
  const root = joined < 80n ? joined / 40n : 2n
  return [root, joined - root * 40n, ...numbers].join('.')
}

function digitsOf(number: bigint, base: bigint): number[] {
  return [...(number < base ? [] : digitsOf(number / base, base)), Number(number % base)]
}

/** A part that is `undefined` or `false` is left out. */
export type Part = Buffer | undefined | false

export function encode(tag: number, ...parts: readonly Part[]): Buffer {
  const body = Buffer.concat(parts.filter((part) => Buffer.isBuffer(part)))
  const length = digitsOf(BigInt(body.length), 256n)
  return Buffer.concat([Buffer.of(tag, ...(body.length < 0x80 ? [] : [0x80 + length.length]), ...length), body])
}

export const sequence = (...parts: readonly Part[]): Buffer => encode(TAG.sequence, ...parts)

export const TRUE = encode(TAG.boolean, Buffer.of(0xff))

/** One that is not negative. */
export function integer(value: bigint | number, tag: number = TAG.integer): Buffer {
  const digits = digitsOf(BigInt(value), 256n)
  return encode(tag, (digits[0] ?? 0) >= 0x80 && Buffer.of(0), Buffer.from(digits))
}

export const isOid = (text: string): boolean => /^([01]\.[1-3]?\d|2\.\d+)(\.\d+)*$/.test(text)

export function oid(dotted: string, tag: number = TAG.oid): Buffer {
  const [root = 0n, second = 0n, ...rest] = dotted.split('.').map(BigInt)
  const continued = (digit: number, at: number, all: number[]) => (at < all.length - 1 ? digit + 0x80 : digit)
  return encode(tag, Buffer.from([root * 40n + second, ...rest].flatMap((each) => digitsOf(each, 128n).map(continued))))
}

/** A bit string with these bits set, counted from the left. */
export function flags(positions: readonly number[], tag: number = TAG.bits): Buffer {
  const last = Math.max(...positions)
  const bytes = Buffer.alloc((last >> 3) + 1)
  for (const at of positions) bytes[at >> 3] = (bytes[at >> 3] ?? 0) | (0x80 >> (at & 7))
  return encode(tag, Buffer.of(7 - (last & 7)), bytes)
}

export const hasFlag = (element: Element, at: number): boolean =>
  ((bitsOf(element)[at >> 3] ?? 0) & (0x80 >> (at & 7))) !== 0

export const colonHex = (bytes: Buffer): string => bytes.toString('hex').replace(/..(?!$)/g, '$&:')

export const parseColonHex = (text: string): Buffer | undefined =>
  /^([\da-f]{2}:?)+$/i.test(text) ? Buffer.from(text.replaceAll(':', ''), 'hex') : undefined

export const toPem = (label: string, bytes: Buffer): string =>
  `-----BEGIN ${label}-----\n${bytes.toString('base64').replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`

/** The blocks whose label ends so, whatever text stands around them. */
export function pemBlocks(content: Buffer, label: string): Buffer[] {
  const blocks = content.toString('latin1').matchAll(/-----BEGIN ([^-]+)-----([^-]*)-----END /g)
  return [...blocks].flatMap(([, name = '', text = '']) => (name.endsWith(label) ? [Buffer.from(text, 'base64')] : []))
}

/** The first such block of a file, or else the file itself as DER. */
export const decodeFile = (content: Buffer, label: string): Element => decode(pemBlocks(content, label)[0] ?? content)
