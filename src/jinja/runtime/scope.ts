import type { Problem } from '../../core/errors.ts'
import type { Raw, Value } from '../../core/value.ts'
import type { Library } from './routine.ts'

/** The variables that a template sees. They are asked for one by one, when read. */
export interface Scope {
  get(name: string): Raw | undefined
  names(): Iterable<string>
  /** True if the user wrote its value. Not so for registered results, facts and `set_fact`, nor where this is absent. */
  isAuthored?(name: string): boolean
  readonly surroundings: Surroundings
}

/** The subfolder in which a file is looked for first. */
export type FileKind = 'files' | 'templates' | 'vars' | '.'

/** What a template can reach besides its variables. */
export interface Surroundings {
  readonly library: Library
  /** Where `pipe` runs, and where new files such as `password`'s are put. */
  readonly baseFolder: string
  /** The folders in which a relative name is looked for, in order: each one's `kind` subfolder, then itself. */
  searchPath(kind: FileKind): readonly string[]
  /** Under `with_first_found`, the kind of file that the task's module reads. */
  readonly soughtKind?: FileKind
  /** A controller file's content, decrypted if it is a vault. */
  readFile(path: string): Buffer
  /** Set under `plan`: a lookup must change nothing. */
  readonly readOnly: boolean
  /** Whether the playbook has a form that today's Ansible cannot load, and so was written for an old one. */
  isOldPlaybook?(): boolean
  /** Functions and lookups that the layers above add, such as `outcomes()` and `inventory_hostnames`. */
  readonly functions: ReadonlyMap<string, (args: readonly Value[], scope: Scope) => Value>
  readonly lookups: ReadonlyMap<string, (terms: readonly Value[], scope: Scope) => Value[]>
  /** Told of each value that the `int` filter, given no default, could not read and took for 0. */
  tookForZero?(value: Value): void
  /** The run shows each distinct problem once. */
  warn(problem: Problem): void
}

/** A scope with some variables laid over it. */
export function withVariables(scope: Scope, variables: ReadonlyMap<string, Raw>): Scope {
  return {
    surroundings: scope.surroundings,
    get: (name) => (variables.has(name) ? variables.get(name) : scope.get(name)),
    names: () => new Set([...scope.names(), ...variables.keys()]),
    isAuthored: (name) => !variables.has(name) && (scope.isAuthored?.(name) ?? false),
  }
}
