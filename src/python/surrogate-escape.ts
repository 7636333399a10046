import { isUtf8 } from 'node:buffer'
import { decodeText, encodingOf } from '../core/disk.ts'

// As in Python's "surrogateescape", a byte that is not UTF-8 becomes a lone surrogate, so that edits keep it.
const ESCAPE = 0xdc00
const ESCAPED_BYTE = /([\udc80-\udcff])/u

const sequenceLength = (lead: number) => (lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2)

/** Any bytes as text that `bytesFromText` turns back into the same bytes. */
export function textFromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString()
  let text = ''
  let start = 0
  for (let at = 0; at < bytes.length; at++) {
    const lead = bytes.readUInt8(at)
    if (lead < 0x80) continue
    const end = at + sequenceLength(lead)
    if (isUtf8(bytes.subarray(at, end))) {
      at = end - 1
      continue
    }
    text += bytes.toString('utf8', start, at) + String.fromCharCode(ESCAPE + lead)
    start = at + 1
  }
  return text + bytes.toString('utf8', start)
}

/** A user's text file, in which a stray byte, as from a comment saved in Latin-1, is kept and is no error. */
export function decodeKeepingBytes(bytes: Buffer, file: string): string {
  const isPlain = encodingOf(bytes) === 'utf-8' && !bytes.includes(0)
  return isPlain ? textFromBytes(bytes).replace(/^\uFEFF/, '') : decodeText(bytes, file)
}

export const hasStrayBytes = (text: string): boolean => ESCAPED_BYTE.test(text)

export function bytesFromText(text: string): Buffer {
  const pieces = text.split(ESCAPED_BYTE)
  const bytesOf = (piece: string, index: number) =>
    index % 2 ? Buffer.of(piece.charCodeAt(0) - ESCAPE) : Buffer.from(piece)
  return Buffer.concat(pieces.map(bytesOf))
}
