import type { Fields } from './value.ts'

/** A place in a user's file. Lines and columns count from 1. */
export interface Position {
  readonly file: string
  readonly line: number
  readonly column: number
  /** How many characters to underline. */
  readonly length?: number
}

export interface Explanation {
  readonly at?: Position | undefined
  /** The way out, in whole sentences. */
  readonly hint?: string | undefined
}

export interface Problem extends Explanation {
  readonly severity: 'error' | 'warning'
  readonly message: string
}

/** An error written for the user. Inside a task it fails that task; outside it ends the command with exit 1. */
export class MusterError extends Error {
  at: Position | undefined
  hint: string | undefined

  constructor(message: string, { at, hint, cause }: Explanation & { cause?: unknown } = {}) {
    super(message, { cause })
    this.at = at
    this.hint = hint
  }
}

/** Fails a task and adds keys, such as `rc`, to its result. */
export class TaskFailure extends MusterError {
  readonly fields: Fields

  constructor(message: string, fields: Fields = {}, explanation: Explanation = {}) {
    super(message, explanation)
    this.fields = fields
  }
}

/** The host could not be reached, or the link to it was lost. Never thrown for anything that a command did. */
export class Unreachable extends MusterError {}

/** The reason on the run's abort signal after Ctrl-C or SIGTERM. */
export class Interrupted extends Error {
  readonly signal: 'SIGINT' | 'SIGTERM'

  constructor(signal: 'SIGINT' | 'SIGTERM') {
    super('Interrupted')
    this.signal = signal
  }
}

/** Ends a command whose problems have already been emitted. */
export class AlreadyReported extends Error {}

export const EXIT = { done: 0, badInput: 1, failed: 2, differs: 3, unreachable: 4, SIGINT: 130, SIGTERM: 143 } as const
export type ExitCode = (typeof EXIT)[keyof typeof EXIT]

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

/** A system error's code, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined
}

export function problemOf(error: unknown, severity: Problem['severity'] = 'error'): Problem {
  const { at, hint }: Explanation = error instanceof MusterError ? error : {}
  return { severity, message: messageOf(error), at, hint }
}

/** The way out of an error that was not written for the user. */
export function hintForUnexpected(error: unknown, verbosity: number): string {
  const trace = verbosity >= 3 && error instanceof Error ? `\n${error.stack}` : ' Run with -vvv to see where.'
  return `muster did not expect this error.${trace}`
}
