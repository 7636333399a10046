import { interruptibly, untilInterrupted } from '../../computing/heed.ts'
import { TimedOut, TimeLimit } from '../../computing/time-limit.ts'
import type { Patience } from '../../computing/waits.ts'
import { onAbort } from '../../core/abort.ts'
import { MusterError, TaskFailure } from '../../core/errors.ts'
import type { Scope } from '../../jinja/scope.ts'
import { numberKeyword } from '../plays/keywords.ts'
import type { Place } from './settle.ts'

type Step = Pick<Place, 'frame'> & { readonly stage: Pick<Place['stage'], 'run'> }

/** A new limit, if the step has a `timeout`. */
export function timeLimit({ stage, frame }: Step, scope: Scope): TimeLimit | undefined {
  const seconds = numberKeyword('timeout', frame.keywords.timeout, scope) ?? stage.run.config.taskTimeout
  return seconds > 0 ? new TimeLimit(seconds) : undefined
}

/** A `timeout` may need the loop's item, or a variable that `when` guards. A broken one fails only a module's run. */
export function timeLimitIfKnown(step: Step, scope: Scope): TimeLimit | undefined {
  try {
    return timeLimit(step, scope)
  } catch (error) {
    if (error instanceof MusterError) return undefined
    throw error
  }
}

export const failureOf = ({ message, seconds }: TimedOut) => new TaskFailure(message, { timedout: { period: seconds } })

/** Works out templates, on the limit's clock. */
export function computeWithin<Result>(limit: TimeLimit | undefined, work: () => Result): Promise<Result> {
  return limit ? interruptibly(() => limit.during(work), patienceOf(limit)) : interruptibly(work)
}

const patienceOf =
  (limit: TimeLimit): Patience =>
  (question) =>
    untilInterrupted((interrupt) => {
      const expiry = new AbortController()
      const signal = AbortSignal.any([expiry.signal, ...(interrupt ? [interrupt] : [])])
      return limit.across(
        () => question(signal),
        () => expiry.abort(new TimedOut(limit.seconds)),
      )
    })

/** For what only describes a step, and so is given up, with no failure, when it takes too long. */
export function unlessTooSlow<Result>(step: Step, scope: Scope, work: () => Result): Result | undefined {
  const limit = timeLimitIfKnown(step, scope)
  try {
    return limit ? limit.during(work) : work()
  } catch (error) {
    if (error instanceof TimedOut) return undefined
    throw error
  }
}

/** Gives the work a signal that aborts with the outer one, or when the time is up. */
export async function runWithin<Result>(
  limit: TimeLimit,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController()
  const expire = () => controller.abort(failureOf(new TimedOut(limit.seconds)))
  const stopListening = onAbort(signal, (reason) => controller.abort(reason))
  try {
    return await limit.across(() => {
      controller.signal.throwIfAborted()
      return work(controller.signal)
    }, expire)
  } catch (error) {
    // The module may have commands under way beside the computation that ran out of time.
    if (error instanceof TimedOut) expire()
    throw error
  } finally {
    stopListening()
  }
}
