import { heed, heedOften } from '../computing/heed.ts'
import { didYouMean } from '../core/nearest.ts'
import type { Value } from '../core/value.ts'
import { allFilters } from './filters/index.ts'
import { testAsFilter } from './old-forms/values.ts'
import type { Call, Routine } from './runtime/routine.ts'
import { applying } from './runtime/secrecy.ts'
import { orUndefined, Undefined, undefinedArgument } from './runtime/undefined.ts'
import { TemplateSyntaxError } from './syntax/source.ts'
import type { Span } from './syntax/tree.ts'
import { allTests } from './tests/index.ts'

export type RoutineKind = 'filter' | 'test'

const COLLECTION = /^(?:ansible\.(?:builtin|legacy|utils|netcommon)|community\.general)\./

export const shortName = (name: string): string => (name.includes('.') ? name.replace(COLLECTION, '') : name)

/** These are run on an undefined value. Any other filter or test hands it on. */
const SEES_UNDEFINED = new Set(['default', 'd', 'mandatory', 'ternary', 'type_debug', 'defined', 'undefined'])

let library: Record<RoutineKind, ReadonlyMap<string, Routine>> | undefined

function routines(kind: RoutineKind): ReadonlyMap<string, Routine> {
  library ??= { filter: new Map(Object.entries(allFilters())), test: new Map(Object.entries(allTests())) }
  return library[kind]
}

export const hasRoutine = (kind: RoutineKind, name: string): boolean => routines(kind).has(shortName(name))

/** Finds old forms too. */
export function findRoutine(kind: RoutineKind, written: string): Routine | undefined {
  const name = shortName(written)
  return routines(kind).get(name) ?? (kind === 'filter' ? testAsFilter(name, routines('test').get(name)) : undefined)
}

export function unknownRoutine(kind: RoutineKind, name: string, span: Span): TemplateSyntaxError {
  const other = kind === 'filter' ? 'test' : 'filter'
  const misplaced = `It is a ${other}: write "${other === 'test' ? 'is' : '|'} ${name}".`
  const hint = hasRoutine(other, name) ? misplaced : didYouMean(shortName(name), routines(kind).keys())
  return new TemplateSyntaxError(
    `unknown ${kind} "${name}"`,
    span,
    hint ?? `muster has no such ${kind}, and runs no Python plugins.`,
  )
}

/** Applies the filter or test that the call names. */
export function applyNamed(kind: RoutineKind, input: Value, call: Call): Value {
  if (typeof input === 'object' || (typeof input === 'string' && input.length > 1000)) heed()
  else heedOften()
  const routine = findRoutine(kind, call.name)
  if (!routine) throw unknownRoutine(kind, call.name, call.site.span)
  const name = shortName(call.name)
  const apply = () => applying(name, input, call, () => routine(input, call))
  if (SEES_UNDEFINED.has(name)) return orUndefined(apply)
  return input instanceof Undefined ? input : (undefinedArgument(call) ?? orUndefined(apply))
}
