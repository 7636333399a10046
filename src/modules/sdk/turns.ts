import type { Connection } from '../../connection/connection.ts'
import { unlessAborted } from '../../core/abort.ts'
import type { TaskContext } from './module.ts'

/**
 * When many hosts delegate one task to the same machine, they all observe the same old state,
 * and each would overwrite the others' edits. So their changes go one by one.
 */
class Turns {
  /** How many turns have ended. An observation is stale if this has moved since it began. */
  taken = 0
  #last: Promise<unknown> = Promise.resolve()

  take<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const before = this.#last
    const turn = unlessAborted(before, signal).then(() => work().finally(() => this.taken++))
    this.#last = Promise.allSettled([before, turn]).then(() => {})
    return turn
  }
}

/** Gives the turns of a task's machine, or `undefined` if the task has it to itself. */
export function turnsByMachine(): (task: TaskContext) => Turns | undefined {
  const known = new WeakMap<Connection, Turns>()
  return ({ connection, delegated, check }) => {
    if (check || !(delegated || connection.settings.transport === 'local')) return undefined
    const turns = known.get(connection) ?? new Turns()
    known.set(connection, turns)
    return turns
  }
}
