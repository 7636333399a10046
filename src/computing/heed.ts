// Templates and regular expressions run synchronously, so no timer or signal handler can run beside them.
// They call `heed` instead, which reads the clock. Only once a computation proves slow does a thread start to listen.

import { setImmediate as nextTurn } from 'node:timers/promises'
import { Interrupted } from '../core/errors.ts'
import { giveUpSlowGuess, isGuessing } from './guess.ts'
import { Thread } from './thread.ts'
import { checkTimeLimit, noteHeldUp } from './time-limit.ts'
import type { Patience } from './waits.ts'
import { Waits } from './waits.ts'

export const SLOW_MS = 100

/** This turn of the event loop, from its first computation on. */
interface Turn {
  readonly began: number
  readonly ended: Promise<void>
  computingSince: number
}

let turn: Turn | undefined
let interruption: AbortController | undefined
let listener: Thread | undefined
/** A signal that came before the thread listened waits in the event loop. This settles once that has had a look. */
let catchingUp: Promise<void> | undefined
let restartable: { abandoned: boolean } | undefined

function thisTurn(now: number): Turn {
  turn ??= {
    began: now,
    computingSince: now,
    ended: nextTurn().then(() => {
      turn = undefined
    }),
  }
  return turn
}

/** From now on, a signal that comes during a computation aborts the controller, and ends the computation. */
export function interruptComputations(controller: AbortController): void {
  interruption = controller
}

/** The thread that hears signals and runs commands. Its event loop is always free. */
export function listeningThread(): Thread {
  if (!listener) {
    listener = new Thread()
    if (interruption) {
      listener.call('listen', [])
      // Only between two turns is the event loop sure to poll.
      catchingUp = nextTurn()
        .then(() => nextTurn())
        .then(() => {
          catchingUp = undefined
        })
    }
  }
  if (catchingUp && restartable) {
    restartable.abandoned = true
    throw new Error('this computation starts again')
  }
  const signal = listener.signalHeard
  if (signal) interruption?.abort(new Interrupted(signal))
  interruption?.signal.throwIfAborted()
  return listener
}

/** Throws if the task's time is up, or if a signal has come during a slow computation. */
export function heed(): void {
  const now = performance.now()
  if (isGuessing()) {
    giveUpSlowGuess(now)
    return
  }
  const { computingSince } = thisTurn(now)
  if (now - computingSince > SLOW_MS) {
    noteHeldUp(computingSince, now)
    if (interruption) listeningThread()
  }
  checkTimeLimit(now)
}

let [steps, smallSteps] = [0, 0]

/** For a template's steps, most of which take little longer than reading the clock. */
export function heedOften(): void {
  if (++steps % 16 === 0) heed()
}

/** For the steps within a filter. Reports share that code, and must never be cut short. */
export function heedNowAndThen(): void {
  if ((restartable || isGuessing()) && ++smallSteps % 1024 === 0) heed()
}

/**
 * Runs a computation so that no signal is missed, not even among thousands of quick ones. The first to be slow is run
 * twice, as is one whose lookup waits. So `work` must have no effects but lookups' commands, none of which runs twice.
 */
export async function interruptibly<Result>(work: () => Result, patience = untilInterrupted): Promise<Result> {
  const waits = new Waits()
  for (;;) {
    const now = performance.now()
    const current = thisTurn(now)
    if (!catchingUp && now - current.began <= SLOW_MS) {
      current.computingSince = now
      const [outer, attempt] = [restartable, { abandoned: false }]
      restartable = attempt
      try {
        const result = waits.attempt(work)
        if (!attempt.abandoned && !waits.isWaiting) return result
      } catch (error) {
        if (!attempt.abandoned && !waits.isWaiting) throw error
      } finally {
        restartable = outer
      }
    }
    await (waits.isWaiting ? waits.wait(patience) : (catchingUp ?? current.ended))
    interruption?.signal.throwIfAborted()
  }
}

export const untilInterrupted: Patience = (question) => question(interruption?.signal)

/** For `interruptibly`, in a module: its task's signal ends a wait. */
export const until =
  (signal: AbortSignal): Patience =>
  (question) =>
    question(signal)
