import { heed, heedOften } from '../../computing/heed.ts'
import { didYouMean } from '../../core/nearest.ts'
import type { Value } from '../../core/value.ts'
import { testAsFilter } from '../old-forms/values.ts'
import { TemplateSyntaxError } from '../syntax/source.ts'
import type { Span } from '../syntax/tree.ts'
import type { Absence, PluginKind } from './plugins.ts'
import { noteApplied } from './remembered.ts'
import type { Call, Library, Routine } from './routine.ts'
import { applying } from './secrecy.ts'
import { orUndefined, Undefined, undefinedArgument } from './undefined.ts'

export type RoutineKind = 'filter' | 'test'

const COLLECTION = /^(?:ansible\.(?:builtin|legacy|utils|netcommon)|community\.(?:general|aws)|amazon\.aws)\./

export const shortName = (name: string): string => (name.includes('.') ? name.replace(COLLECTION, '') : name)

/** These are run on an undefined value. Any other filter or test hands it on. */
const SEES_UNDEFINED = new Set(['default', 'd', 'mandatory', 'ternary', 'type_debug', 'defined', 'undefined'])

const routines = (kind: RoutineKind, { filters, tests }: Library) => (kind === 'filter' ? filters : tests)

export const hasRoutine = (kind: RoutineKind, name: string, library: Library): boolean =>
  routines(kind, library).has(shortName(name))

/** Finds old forms too. */
function builtInRoutine(kind: RoutineKind, written: string, library: Library): Routine | undefined {
  const name = shortName(written)
  return (
    routines(kind, library).get(name) ?? (kind === 'filter' ? testAsFilter(name, library.tests.get(name)) : undefined)
  )
}

export function findRoutine(kind: RoutineKind, written: string, library: Library): Routine | undefined {
  const builtIn = builtInRoutine(kind, written, library)
  return library.plugins?.find(kind, written, builtIn !== undefined) ?? builtIn
}

export function unknownRoutine(kind: RoutineKind, name: string, span: Span, library: Library): TemplateSyntaxError {
  const other = kind === 'filter' ? 'test' : 'filter'
  const namesOf = (each: RoutineKind) => [...routines(each, library).keys(), ...(library.plugins?.names(each) ?? [])]
  const misplaced = `It is a ${other}: write "${other === 'test' ? 'is' : '|'} ${name}".`
  const hint = namesOf(other).includes(shortName(name)) ? misplaced : didYouMean(shortName(name), namesOf(kind))
  const absence = absenceOf(kind, name, hint, library)
  return new TemplateSyntaxError(absence.message, span, absence.hint)
}

/** Why the library lacks a name. `slip` is what the user may have meant. */
export function absenceOf(kind: PluginKind, name: string, slip: string | undefined, { plugins }: Library): Absence {
  const known = plugins?.explain(kind, name)
  if (known && !(known.isGuess && slip)) return known
  const howToAdd = `muster has no such ${kind}. Your own go in ${kind}_plugins/, beside the playbook or in a role.`
  return { message: `unknown ${kind} "${name}"`, hint: slip ?? howToAdd }
}

/** Applies the filter or test that the call names. */
export function applyNamed(kind: RoutineKind, input: Value, call: Call): Value {
  if (typeof input === 'object' || (typeof input === 'string' && input.length > 1000)) heed()
  else heedOften()
  const { library } = call.site.scope.surroundings
  const builtIn = builtInRoutine(kind, call.name, library)
  const plugin = library.plugins?.find(kind, call.name, builtIn !== undefined)
  const routine = plugin ?? builtIn
  if (!routine) throw unknownRoutine(kind, call.name, call.site.span, library)
  // What is known of a built-in's ways is not known of a plugin that has its name.
  const name = plugin ? '' : shortName(call.name)
  noteApplied(name)
  const apply = () => applying(name, input, call, () => routine(input, call))
  if (SEES_UNDEFINED.has(name)) return orUndefined(apply)
  return input instanceof Undefined ? input : (undefinedArgument(call) ?? orUndefined(apply))
}
