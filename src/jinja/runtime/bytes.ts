import { isUtf8 } from 'node:buffer'
import { MusterError } from '../../core/errors.ts'
import { PyObject } from '../../core/python/objects.ts'
import type { Value } from '../../core/value.ts'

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

// As in Python, a byte that is not UTF-8 travels in text as a lone surrogate, so that binary data survives a round trip.
const STRAY_BYTE = /([\udc80-\udcff])/u

export function encode(text: string, written = 'utf-8'): Buffer {
  const { name, encoding } = codec(written)
  if (encoding === 'utf8') {
    const pieces = text.split(STRAY_BYTE)
    return Buffer.concat(
      pieces.map((piece, index) => (index % 2 ? Buffer.of(piece.charCodeAt(0)) : Buffer.from(piece))),
    )
  }
  const bytes = Buffer.from(name === 'utf16' ? `\ufeff${text}` : text, encoding)
  if (encoding !== 'utf16le' && bytes.toString(encoding) !== text)
    throw new MusterError(`the text does not fit ${written}`)
  return name === 'utf16be' ? bytes.swap16() : bytes
}

export function decode(bytes: Buffer, written = 'utf-8'): string {
  const { name, encoding } = codec(written)
  if (encoding === 'utf16le') return new TextDecoder(name === 'utf16be' ? 'utf-16be' : 'utf-16le').decode(bytes)
  if (encoding === 'latin1' || isUtf8(bytes)) return bytes.toString(encoding === 'latin1' ? encoding : 'utf8')
  return bytes
    .toString('latin1')
    .replace(/[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g, (run) => {
      const piece = Buffer.from(run, 'latin1')
      return isUtf8(piece) ? piece.toString() : String.fromCharCode(...Array.from(piece, (byte) => 0xdc00 + byte))
    })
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
