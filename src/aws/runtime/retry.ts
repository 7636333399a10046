import { setMaxListeners } from 'node:events'
import pRetry from 'p-retry'
import { AwsError, isInDoubt, isThrottle, NoAnswer } from './errors.ts'
import type { Novelties, Service } from './service.ts'

export interface Circumstances extends Novelties {
  readonly service: Service
  readonly isRepeatable: boolean
  readonly lagMs: number
  /** The endpoint has answered before, so it is an outage and not a wrong address. */
  readonly answered: boolean
}

/** For how long, from the first attempt, a call that fails in this way is tried again. */
export function patienceFor(error: unknown, circumstances: Circumstances): number {
  const { service, isRepeatable, lagMs, answered } = circumstances
  if (service.isOptional) return 0
  if (isThrottle(error)) return 600_000
  if (isInDoubt(error) && !isRepeatable) return 0
  if (error instanceof NoAnswer) return answered ? 6 * lagMs : error.timedOut ? 0 : 1000
  if (!(error instanceof AwsError)) return 0
  if (isInDoubt(error)) return answered ? 4 * lagMs : 1000
  return service.lagsToOutwait(error, circumstances) * lagMs
}

/** Repeats `attempt` with growing, jittered pauses for as long as `patience` allows for the error at hand. */
export function retrying<T>(attempt: () => Promise<T>, patience: (error: unknown) => number, signal: AbortSignal) {
  setMaxListeners(0, signal)
  let firstFailure: number | undefined
  // An interrupt ends the pauses, but must not discard a reply: it may name something that was created.
  const pauses = new AbortController()
  const stop = () => pauses.abort(signal.reason)
  return pRetry(
    () => {
      signal.removeEventListener('abort', stop)
      signal.throwIfAborted()
      return attempt()
    },
    {
      retries: Number.POSITIVE_INFINITY,
      minTimeout: 100,
      maxTimeout: 4000,
      factor: 1.6,
      randomize: true,
      signal: pauses.signal,
      shouldRetry({ error }) {
        firstFailure ??= performance.now()
        if (signal.aborted || performance.now() - firstFailure >= patience(error)) return false
        signal.addEventListener('abort', stop, { once: true })
        return true
      },
    },
  )
}
