import { finished, Readable, type Writable } from 'node:stream'

const PIECE_BYTES = 2 * 1024 * 1024

/** muster's side of a streamed stdin (see `fedInPieces`): it answers each request with whatever has come in since. */
export class Feeder {
  readonly #source: Readable
  readonly #channel: Writable
  // It begins with the line that lets the script start.
  #piece: Buffer[] = [Buffer.from('\n')]
  #size = 1
  #reader: string | undefined
  #asked = false
  #ended = false

  constructor(stdin: Buffer | string | Readable, channel: Writable, fail: (error: unknown) => void) {
    this.#source = stdin instanceof Readable ? stdin : Readable.from([stdin])
    this.#channel = channel
    this.#source.on('data', (chunk: Buffer | string) => {
      const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk
      this.#piece.push(bytes)
      this.#size += bytes.length
      if (this.#size >= PIECE_BYTES) this.#source.pause()
      this.#answer()
    })
    finished(this.#source.resume(), { writable: false }, (error) => {
      if (error && !this.#ended) return fail(error)
      this.#ended = true
      this.#answer()
    })
  }

  hear(word: string, value: string): void {
    if (word === 'reader') this.#reader = value
    if (word === 'more') this.#asked = true
    if (word === 'sated') this.close()
    this.#answer()
  }

  /** The script reads no further. */
  close(): void {
    this.#ended = true
    this.#piece = []
    this.#size = 0
    this.#source.destroy()
  }

  #answer(): void {
    if (!this.#asked || !this.#reader || (this.#size === 0 && !this.#ended)) return
    this.#asked = false
    this.#channel.write(`${this.#reader} ${this.#size}\n`)
    for (const chunk of this.#piece.splice(0)) this.#channel.write(chunk)
    this.#size = 0
    this.#source.resume()
  }
}
