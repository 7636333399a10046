import { builtInLibrary } from '../jinja/built-in.ts'
import { awsLookups } from '../modules/aws/lookups/index.ts'
import { builtInModules } from '../modules/built-in.ts'
import { createRegistry, type Registry } from '../modules/registry.ts'

/** All that ships with muster. */
export function builtInRegistry(): Registry {
  const library = builtInLibrary()
  const lookups = new Map([...library.lookups, ...Object.entries(awsLookups)])
  return createRegistry(builtInModules, { ...library, lookups })
}
