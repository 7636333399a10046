import type { Routine } from './routine.ts'

export type PluginKind = 'filter' | 'test' | 'lookup'

export interface Absence {
  readonly message: string
  readonly hint: string | undefined
  /** A known name that is nearly the same is the likelier cause. */
  readonly isGuess?: boolean
}

/** The filters, tests and lookups that are not muster's: the project's own, and those of an installed Ansible. */
export interface Plugins {
  /** By its name as written. Only one of the project's own takes the place of one that `isBuiltIn`. */
  find(kind: PluginKind, name: string, isBuiltIn: boolean): Routine | undefined
  /** Those that are known without asking Ansible. */
  names(kind: PluginKind): Iterable<string>
  /** Why there is none of this name, if there is more to say than that it is unknown. */
  explain(kind: PluginKind, name: string): Absence | undefined
}
