import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { PyObject } from '../../python/objects.ts'
import { bytesFromText, textFromBytes } from '../../python/surrogate-escape.ts'

const ENCODINGS: ReadonlyMap<string, 'utf8' | 'utf16le' | 'latin1' | 'ascii'> = new Map([
  ['utf8', 'utf8'],
  ['utf16', 'utf16le'],
  ['utf16le', 'utf16le'],
  ['utf16be', 'utf16le'],
  ['latin1', 'latin1'],
  ['iso88591', 'latin1'],
  ['ascii', 'ascii'],
])

function codec(written: string) {
  const name = written.toLowerCase().replace(/[-_]/g, '')
  const encoding = ENCODINGS.get(name)
  if (encoding) return { name, encoding }
  throw new MusterError(`unknown encoding "${written}"`, {
    hint: 'Use utf-8, utf-16, utf-16-le, utf-16-be, latin-1 or ascii.',
  })
}

export function encode(text: string, written = 'utf-8'): Buffer {
  const { name, encoding } = codec(written)
  if (encoding === 'utf8') return bytesFromText(text)
  const bytes = Buffer.from(name === 'utf16' ? `\ufeff${text}` : text, encoding)
  if (encoding !== 'utf16le' && bytes.toString(encoding) !== text) {
    throw new MusterError(`the text does not fit ${written}`)
  }
  return name === 'utf16be' ? bytes.swap16() : bytes
}

export function decode(bytes: Buffer, written = 'utf-8'): string {
  const { name, encoding } = codec(written)
  if (encoding === 'utf16le') return new TextDecoder(name === 'utf16be' ? 'utf-16be' : 'utf-16le').decode(bytes)
  return encoding === 'latin1' ? bytes.toString(encoding) : textFromBytes(bytes)
}

/** What `text.encode()` gives. */
export class Bytes extends PyObject {
  readonly typeName = 'bytes'
  readonly bytes: Buffer

  constructor(bytes: Buffer) {
    super()
    this.bytes = bytes
  }

  override compare(other: Value): number | undefined {
    return other instanceof Bytes ? this.bytes.compare(other.bytes) : undefined
  }

  override truthy(): boolean {
    return this.bytes.length > 0
  }

  override items(): Value[] {
    return [...this.bytes]
  }

  toString(): string {
    return decode(this.bytes)
  }
}
