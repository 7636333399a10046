import { Readable, type Writable } from 'node:stream'

const PIECE_BYTES = 2 * 1024 * 1024

/** muster's side of a streamed stdin (see `fedInPieces`): it answers each request with one piece. */
export class Feeder {
  readonly #source: Readable
  readonly #pieces: AsyncGenerator<Buffer[]>
  readonly #channel: Writable
  readonly #reader: Promise<string>
  #setReader: (pid: string) => void = () => {}
  #sated = false

  constructor(stdin: Buffer | string | Readable, channel: Writable) {
    this.#source = stdin instanceof Readable ? stdin : Readable.from([stdin])
    this.#pieces = piecesOf(this.#source)
    this.#channel = channel
    this.#reader = new Promise((resolve) => {
      this.#setReader = resolve
    })
  }

  /** Rejects if the source fails. */
  async hear(word: string, value: string): Promise<void> {
    if (word === 'reader') this.#setReader(value)
    if (word === 'sated') this.close()
    if (word !== 'more') return
    const pid = await this.#reader
    const piece = await this.#next()
    this.#channel.write(`${pid} ${piece.reduce((sum, chunk) => sum + chunk.length, 0)}\n`)
    for (const chunk of piece) this.#channel.write(chunk)
  }

  /** The script reads no further. */
  close(): void {
    this.#sated = true
    this.#source.destroy()
  }

  async #next(): Promise<Buffer[]> {
    try {
      return (await this.#pieces.next()).value ?? []
    } catch (error) {
      if (this.#sated) return []
      throw error
    }
  }
}

async function* piecesOf(source: AsyncIterable<Buffer | string>): AsyncGenerator<Buffer[]> {
  // The line that lets the script start.
  let piece: Buffer[] = [Buffer.from('\n')]
  let size = 0
  for await (const chunk of source) {
    const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk
    for (let from = 0; from < bytes.length; from += PIECE_BYTES) {
      const part = bytes.subarray(from, from + PIECE_BYTES)
      piece.push(part)
      size += part.length
      if (size < PIECE_BYTES) continue
      yield piece
      piece = []
      size = 0
    }
  }
  if (piece.length > 0) yield piece
}
