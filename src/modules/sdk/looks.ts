// What a host module and the engine say to each other so that a host can be looked at ahead of a task's turn.
import type { Completed, Shell } from '../../connection/connection.ts'
import type { Script } from '../../connection/script.ts'

/** No look ahead reads more of a file. A task that needs more reads it in its turn. */
export const MOST_BYTES_AHEAD = 256 * 1024

/** One way to ask a host about its state. Asking changes nothing. */
export interface LookKind<Question = unknown, Found = unknown> {
  /** The same for questions that have the same answer. `undefined` for one that must be asked in its turn. */
  keyOf(question: Question): string | undefined
  take(shell: Shell, question: Question): Promise<Found>
  /** Asks many at once, in order. Where an answer is `undefined`, `take` gets it, or the error, in its turn. */
  takeAhead(shell: Shell, questions: readonly Question[]): Promise<readonly (Found | undefined)[]>
  /** The names that a change must list in order to alter this answer. Without them, any change may. */
  namesOf?(found: Found): readonly string[] | undefined
  /** The answer holds the time at which a file was last read, which other looks can alter. */
  showsAccessTime?(question: Question): boolean
}

export interface Look {
  readonly kind: LookKind
  readonly question: unknown
}

/** What a change can alter, by the names that `LookKind.namesOf` uses. */
export type Writes = ReadonlySet<string> | 'anything'

/** The looks at one host, as one call of a module sees them. */
export interface Looks {
  /** From a look that was taken ahead and still holds. Else it asks, and the next calls' looks go along. */
  take<Question, Found>(kind: LookKind<Question, Found>, question: Question): Promise<Found>
  /** Drops the looks that a script, which is about to be sent, may alter. */
  forget(writes: Writes): void
  /** Sends the next calls' looks behind what has been sent. Resolves once they are in, and never rejects. */
  sendNext(): Promise<void>
  /** Tells the other hosts, which may share this one's files, that a change has ended. */
  announce(writes: Writes): void
}

/** Any script that only reads. */
export const scriptLook: LookKind<Script, Completed> = {
  keyOf: ({ text }) => `script ${text}`,
  take: (shell, script) => shell.run(script),
  takeAhead: (shell, scripts) => Promise.all(scripts.map((script) => shell.run(script))),
}
