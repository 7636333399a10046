const NEWLINE = 10
const NOTHING: Buffer = Buffer.alloc(0)

export interface FrameReader {
  data(bytes: Buffer): void
  /** The rest of a line that began with the marker. */
  note(word: string, value: string): void
}

/** Splits a stream into plain bytes and notes of the form `MARKER word value\n`, however it is cut into chunks. */
export function frameSplitter(markerText: string, reader: FrameReader): (chunk: Buffer) => void {
  const marker = Buffer.from(markerText)
  let held = NOTHING
  return (chunk) => {
    let rest = held.length > 0 ? Buffer.concat([held, chunk]) : chunk
    for (;;) {
      const start = rest.indexOf(marker)
      const plain = start >= 0 ? start : rest.length - possibleStart(rest, marker)
      if (plain > 0) reader.data(rest.subarray(0, plain))
      const end = start >= 0 ? rest.indexOf(NEWLINE, start) : -1
      if (end < 0) {
        held = plain < rest.length ? rest.subarray(plain) : NOTHING
        return
      }
      const [word = '', value = ''] = rest.toString('latin1', start + marker.length + 1, end).split(' ')
      rest = rest.subarray(end + 1)
      reader.note(word, value)
    }
  }
}

/** How many bytes at the end could be the start of a marker. */
function possibleStart(bytes: Buffer, marker: Buffer): number {
  for (let length = Math.min(bytes.length, marker.length - 1); length > 0; length--) {
    const from = bytes.length - length
    if (bytes[from] === marker[0] && marker.compare(bytes, from, bytes.length, 0, length) === 0) return length
  }
  return 0
}
