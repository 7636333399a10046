import type { Raw } from '../core/value.ts'
import { builtInLibrary } from './built-in.ts'
import type { Scope, Surroundings } from './runtime/scope.ts'

export { type Scope, type Surroundings, withVariables } from './runtime/scope.ts'

type Given = Omit<Surroundings, 'functions' | 'lookups' | 'library'> & Partial<Pick<Surroundings, 'library'>>

/** For templates that are read before any play runs. They see only these variables, and no host. */
export function scopeWithoutHosts(
  variables: ReadonlyMap<string, Raw>,
  { library = builtInLibrary(), ...surroundings }: Given,
): Scope {
  return {
    get: (name) => variables.get(name),
    names: () => variables.keys(),
    surroundings: { ...surroundings, library, functions: new Map(), lookups: new Map() },
  }
}
