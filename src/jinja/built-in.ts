import { allFilters } from './filters/index.ts'
import { allLookups } from './lookups/index.ts'
import type { Library } from './runtime/routine.ts'
import { allTests } from './tests/index.ts'

let library: Library | undefined

/** Always the same object, since compiled templates are cached by library. */
export function builtInLibrary(): Library {
  library ??= {
    filters: new Map(Object.entries(allFilters())),
    tests: new Map(Object.entries(allTests())),
    lookups: new Map(Object.entries(allLookups())),
  }
  return library
}
