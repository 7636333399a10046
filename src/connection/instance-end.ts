import { onAbort } from '../core/abort.ts'
import type { KnownInstance } from './known-instances.ts'

/** Gives a wait a signal that also aborts when the instance ends, since its address will then never answer. */
export async function unlessItEnds<T>(
  instance: KnownInstance | undefined,
  signal: AbortSignal,
  wait: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  if (!instance?.whenEnded) return wait(signal)
  const [waiting, watching] = [new AbortController(), new AbortController()]
  const stopListening = onAbort(signal, (reason) => waiting.abort(reason))
  instance.whenEnded(watching.signal).then(
    (error) => waiting.abort(error),
    // The wait has its own time-out, so it can do without the watch.
    () => {},
  )
  try {
    return await wait(waiting.signal)
  } finally {
    watching.abort()
    stopListening()
  }
}
