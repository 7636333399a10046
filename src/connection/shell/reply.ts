import { MusterError } from '../../core/errors.ts'
import type { Completed, RunOptions } from '../connection.ts'

const MIB = 1024 * 1024
export const CAPTURE_LIMIT = 32 * MIB
/** As text or as base64, such a file still fits in a string. */
const FILE_LIMIT = 256 * MIB

export type Stream = 'stdout' | 'stderr'

/** What has come back so far for one script. */
export class Reply {
  status: number | undefined
  readonly #chunks: Record<Stream, Buffer[]> = { stdout: [], stderr: [] }
  readonly #sizes: Record<Stream, number> = { stdout: 0, stderr: 0 }
  readonly #limit: number

  constructor({ readsFile }: RunOptions) {
    this.#limit = readsFile ? FILE_LIMIT : CAPTURE_LIMIT
  }

  add(stream: Stream, bytes: Buffer): void {
    const room = this.#limit - this.#sizes[stream]
    if (room > 0) this.#chunks[stream].push(bytes.subarray(0, room))
    this.#sizes[stream] += bytes.length
  }

  /** A user's command keeps its status, with its output cut short. muster's own scripts need all of theirs. */
  complete({ foreign }: RunOptions): Completed {
    if (this.status === undefined) throw new MusterError('the shell on the host was killed while it ran the command')
    for (const stream of ['stdout', 'stderr'] as const) {
      const size = this.#sizes[stream]
      if (size <= this.#limit) continue
      const message = `${stream} had ${size} bytes, and muster keeps only the first ${this.#limit / MIB} MiB`
      if (!foreign) throw new MusterError(message, { hint: 'Use fetch to bring a large file from a host.' })
      this.#chunks.stderr.push(Buffer.from(`\nmuster: output cut short: ${message}\n`))
    }
    const { stdout, stderr } = this.#chunks
    return { status: this.status, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr) }
  }
}
