import { Readable } from 'node:stream'
import { unlessAborted } from '../../core/abort.ts'
import type { Shell } from '../connection.ts'
import type { Lease } from './pool.ts'
import { isStreamed } from './request.ts'

/** Calls that travel together on one borrowed shell. */
interface Batch {
  readonly signal: AbortSignal | undefined
  readonly lease: Promise<Lease>
  readonly finished: Promise<unknown>
  finish(): void
  unfinished: number
  takesMore: boolean
}

/** Borrows a shell only while it has work, and keeps its calls in order. */
export function orderedShell(borrow: () => Promise<Lease>): Shell {
  let last: Batch | undefined

  function nextBatch(signal: AbortSignal | undefined): Batch {
    const turn = last?.finished ?? Promise.resolve()
    const borrowed = turn.then(() => {
      signal?.throwIfAborted()
      return borrow()
    })
    let finish = () => {}
    const done = new Promise<void>((resolve) => {
      finish = resolve
    })
    Promise.all([borrowed, done]).then(
      ([lease]) => lease.release(),
      () => {},
    )
    const finished = Promise.all([turn, done]).then(() => {})
    return { signal, lease: unlessAborted(borrowed, signal), finished, finish, unfinished: 0, takesMore: true }
  }

  return {
    async run(script, options = {}) {
      // A stream may fail before its turn; reading it then reports that.
      if (options.stdin instanceof Readable) options.stdin.on('error', () => {})
      // What has been sent cannot be taken back, so only calls that abort together may travel together.
      const batch = last?.takesMore && last.signal === options.signal ? last : nextBatch(options.signal)
      last = batch
      batch.unfinished++
      batch.takesMore = !isStreamed(options.stdin)
      try {
        return await (await batch.lease).shell.run(script, options)
      } finally {
        if (options.stdin instanceof Readable) options.stdin.destroy()
        if (--batch.unfinished === 0) {
          batch.takesMore = false
          batch.finish()
        }
      }
    },
  }
}
