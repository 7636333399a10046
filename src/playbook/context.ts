import { MusterError, type Problem, problemOf } from '../core/errors.ts'
import { didYouMean } from '../core/nearest.ts'
import type { Raw, Variables } from '../core/value.ts'
import type { Library } from '../jinja/index.ts'
import type { Files } from '../yaml/files.ts'
import type { Entry, Field } from './entry.ts'
import type { Origin } from './model.ts'

export interface LoaderOptions {
  readonly files: Files
  readonly rolesPath: readonly string[]
  /** Where installed collections are, for their roles and playbooks. */
  readonly collectionsPath?: readonly string[] | undefined
  /** Finds a module that muster has, by any way of writing its name. */
  readonly modules: (written: string) => { name: string; freeForm: boolean } | undefined
  /** Takes in the modules and plugins beside a playbook or in a role, and gives their mistakes. */
  readonly addPlugins?: ((folder: string) => readonly Problem[]) | undefined
  /** For templates in the names of static imports. */
  readonly library: Library
  readonly report: (problem: Problem) => void
  /** With a play's own variables, these fill in the names of static imports. */
  readonly extraVars?: Variables | undefined
  /** `deprecation_warnings`. True by default. */
  readonly warnOfOldForms?: boolean | undefined
}

/** What reading one part of one file needs. */
export interface Context extends LoaderOptions {
  readonly origin: Origin
  /** All of the file's data. */
  readonly document: Raw
  /** The files and roles that are being imported, outermost first. */
  readonly chain: readonly string[]
  /** The old forms that have been met. */
  readonly oldForms: Set<string>
  /** How many files and roles this playbook, or this dynamic include, has imported. */
  readonly imports: { count: number }
}

/** Reports an error and goes on, so that one run shows every mistake. */
export function attempt<T>(context: Context, read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (!(error instanceof MusterError)) throw error
    context.report(problemOf(error))
    return undefined
  }
}

export function readEach<T>(context: Context, fields: readonly Field[], read: (field: Field) => T | T[]): T[] {
  return fields.flatMap((field) => attempt(context, () => read(field)) ?? [])
}

/** Reports whatever was not read. `what` is the kind of keyword, such as "play". */
export function refuseLeftovers(
  entry: Entry,
  what: string,
  context: Context,
  advise?: (name: string) => string | undefined,
) {
  for (const { name, keyAt } of entry.left()) {
    const hint = advise?.(name) ?? didYouMean(name, entry.keywords)
    context.report({ severity: 'error', message: `unknown ${what} keyword "${name}"`, at: keyAt, hint })
  }
}

/** The same place, with more variables known before the run. */
export function knowing(context: Context, variables: () => Variables): Context {
  return { ...context, origin: { ...context.origin, known: [...context.origin.known, variables] } }
}
