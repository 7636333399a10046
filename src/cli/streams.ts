// stdout and stderr can fail at any write: a disk fills, a reader leaves, a terminal hangs up. None of it ends a run.
import { closeSync, fstatSync, writeFileSync } from 'node:fs'
import { isatty } from 'node:tty'
import { codeOf } from '../core/errors.ts'

type Written = (error?: Error | null) => void

/** As `head` does when it has seen enough. Nothing that was wanted is lost. */
export const readerLeft = (failure: Error): boolean => /^(EPIPE|ECONNRESET)$/.test(codeOf(failure) ?? '')

function standardStream(stream: NodeJS.WriteStream & { fd: number }) {
  let failure: Error | undefined
  const fail: Written = (error) => {
    failure ??= error ?? undefined
  }
  const write = stream.write.bind(stream)

  function guardedWrite(chunk: string | Uint8Array, ...rest: unknown[]): boolean {
    // A full device refuses even an empty write, which loses nothing.
    if (failure || (chunk.length === 0 && stream.writableLength === 0)) {
      const written = rest.at(-1)
      if (typeof written === 'function') process.nextTick(written, failure)
      return true
    }
    const hasRoom: boolean = Reflect.apply(write, stream, [chunk, ...rest])
    fail(stream.errored)
    return hasRoom
  }

  return {
    /** Takes over the stream's `write`, since oclif and readline call it too. */
    guard(): void {
      // oclif's listener throws.
      stream.removeAllListeners('error').on('error', fail)
      if (fstatSync(stream.fd).isFile()) stream._write = writeWhole(stream.fd)
      stream.write = guardedWrite
    },
    /** Why it takes no more. Later text is dropped even if there is room again, so that what it holds has no gaps. */
    failure: () => failure,
    /** Calls back once the fate of all that was written so far is known, which is at once unless a pipe is full. */
    whenWritten(then: (failure: Error | undefined) => void): void {
      if (failure || stream.writableLength === 0) then(failure)
      else {
        write('', (error) => {
          fail(error)
          then(failure)
        })
      }
    },
  }
}

/** Node's own takes a short write, at the end of a disk, for a whole one. */
const writeWhole = (descriptor: number) => (chunk: Buffer, _encoding: string, written: Written) => {
  try {
    writeFileSync(descriptor, chunk)
  } catch (error) {
    return written(error as Error)
  }
  written()
}

export const stdout = standardStream(process.stdout)
export const stderr = standardStream(process.stderr)

export const flushed = (stream: typeof stdout) => new Promise<Error | undefined>((done) => stream.whenWritten(done))

const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor))

/** A terminal that has hung up no longer says that it is one. */
export const hasHungUp = (descriptor: number): boolean => terminals.includes(descriptor) && !isatty(descriptor)

export function guardStandardStreams(): void {
  stdout.guard()
  stderr.guard()
  // Node restores each terminal's settings as it exits, and aborts if one has gone, unless it is closed.
  process.on('exit', () => {
    for (const descriptor of terminals.filter(hasHungUp)) closeSync(descriptor)
  })
}
