import { builtInLibrary } from '../jinja/built-in.ts'
import { builtInModules } from '../modules/built-in.ts'
import { createRegistry, type Registry } from '../modules/registry.ts'

/** All that ships with muster. */
export const builtInRegistry = (): Registry => createRegistry(builtInModules, builtInLibrary())
