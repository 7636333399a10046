import { setMaxListeners } from 'node:events'
import pRetry from 'p-retry'
import { type Action, isRepeatable } from '../actions.ts'
import { Ec2Error, isInDoubt, isThrottle, NoAnswer } from './errors.ts'

export interface Circumstances {
  readonly action: Action
  readonly lagMs: number
  /** The endpoint has answered before, so it is an outage and not a wrong address. */
  readonly answered: boolean
  /** Whether a message names something that this run created a moment ago. */
  isAboutNewResource(message: string): boolean
}

/** For how long, from the first attempt, a call that fails in this way is tried again. */
export function patienceFor(error: unknown, { action, lagMs, answered, isAboutNewResource }: Circumstances): number {
  if (isThrottle(error)) return 600_000
  if (isInDoubt(error) && !isRepeatable(action)) return 0
  if (error instanceof NoAnswer) return answered ? 6 * lagMs : error.timedOut ? 0 : 1000
  if (!(error instanceof Ec2Error)) return 0
  if (isInDoubt(error)) return answered ? 4 * lagMs : 1000
  // EC2 may not know a new id for a few seconds, nor a new instance profile.
  if (error.code.endsWith('NotFound') && isAboutNewResource(error.reason)) return 12 * lagMs
  if (error.code === 'InvalidParameterValue' && /iamInstanceProfile/i.test(error.reason)) return 3 * lagMs
  return 0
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
