// Runs a user's function, so that whatever goes wrong in it points at the user's file.
import { createContext, Script } from 'node:vm'
import { TimedOut } from '../../computing/time-limit.ts'
import { Interrupted, MusterError, messageOf, type Position, Unreachable } from '../../core/errors.ts'
import { placeIn } from './sources.ts'

/** Where to point if an error has no trace through a user's file. */
export type Whereabouts = () => Position

/** A user's code does not call `heed`, so neither a signal nor a task's `timeout` can end a loop in it. */
const LONGEST_SECONDS = 10

let caller: { readonly script: Script; readonly context: { work?: () => unknown } } | undefined

export function blamed(error: unknown, whereabouts: Whereabouts): unknown {
  if (error instanceof Interrupted || error instanceof TimedOut || error instanceof Unreachable) return error
  const place = () => placeIn(error instanceof Error ? error.stack : undefined) ?? whereabouts()
  if (error instanceof MusterError) {
    error.at ??= place()
    return error
  }
  const kind = error instanceof Error && error.name !== 'Error' ? `${error.name}: ` : ''
  return new MusterError(kind + messageOf(error), { at: place(), cause: error })
}

export function runOwn<Result>(work: () => Result, whereabouts: Whereabouts, seconds = LONGEST_SECONDS): Result {
  caller ??= { script: new Script('work()'), context: createContext({}) }
  caller.context.work = work
  try {
    return caller.script.runInContext(caller.context, { timeout: seconds * 1000, displayErrors: false })
  } catch (error) {
    if (!isOverdue(error)) throw blamed(error, whereabouts)
    throw new MusterError(`this ran for ${seconds} s without a pause, and was ended`, {
      at: whereabouts(),
      hint: 'Look for a loop that never ends. To wait for something slow, use an async function.',
    })
  }
}

// The error is of the other context, and so no instance of this one's Error.
const isOverdue = (error: unknown) => Reflect.get(Object(error), 'code') === 'ERR_SCRIPT_EXECUTION_TIMEOUT'

/** For a function that may be async. */
export async function awaitOwn(work: () => unknown, whereabouts: Whereabouts): Promise<unknown> {
  // With only a promise that nothing will settle to wait for, Node would exit with 0 in the middle of the run.
  const keepAlive = setInterval(() => {}, 60_000)
  try {
    return await runOwn(work, whereabouts)
  } catch (error) {
    throw blamed(error, whereabouts)
  } finally {
    clearInterval(keepAlive)
  }
}
