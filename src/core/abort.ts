type Signal = AbortSignal | undefined

// Thousands of commands may wait on one signal, and its own listener list is slow and warns past ten.
const listeners = new WeakMap<AbortSignal, Set<(reason: unknown) => void>>()

/** Calls back when the signal aborts, or at once if it has. Returns the way to stop listening. */
export function onAbort(signal: Signal, callback: (reason: unknown) => void): () => void {
  if (signal?.aborted) callback(signal.reason)
  if (!signal || signal.aborted) return () => {}
  const callbacks = listeners.get(signal) ?? new Set()
  if (!listeners.has(signal)) {
    listeners.set(signal, callbacks)
    signal.addEventListener('abort', () => {
      for (const each of callbacks) each(signal.reason)
    })
  }
  callbacks.add(callback)
  return () => callbacks.delete(callback)
}

/** Stops waiting when the signal aborts. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: Signal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, reject)
    work.then(resolve, reject).finally(stopListening)
  })
}

/** Gives the work a signal that aborts with the outer one, or with `expired()` when the time is up. */
export async function withDeadline<T>(
  { seconds, signal, expired }: { seconds: number; signal?: Signal; expired: () => Error },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController()
  const timer = setTimeout(() => controller.abort(expired()), Math.min(seconds * 1000, 2 ** 31 - 1))
  const stopListening = onAbort(signal, (reason) => controller.abort(reason))
  try {
    controller.signal.throwIfAborted()
    return await work(controller.signal)
  } finally {
    clearTimeout(timer)
    stopListening()
  }
}
