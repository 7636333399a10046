// What older releases of Ansible accepted and 2.20 refuses. Each form still works, with a warning.

import { entryOf } from '../../core/entry-of.ts'
import type { Value } from '../../core/value.ts'
import { pairsIn } from '../../python/objects.ts'
import type { Site } from '../runtime/frame.ts'
import { contains } from '../runtime/operators.ts'
import { Range } from '../runtime/range.ts'
import { noteUnsteady } from '../runtime/remembered.ts'
import { bare, Callable, type Routine, type Routines, takes } from '../runtime/routine.ts'
import type { Scope } from '../runtime/scope.ts'
import type { Blank } from '../runtime/undefined.ts'
import type { Source } from '../syntax/source.ts'

export function warnOfOldForm({ scope, at }: Pick<Site, 'scope' | 'at'>, form: string, hint: string): void {
  noteUnsteady()
  scope.surroundings.warn({ severity: 'warning', message: `${form} is an old form`, hint, at })
}

const TESTS_AS_FILTERS = new Set(
  `failed failure success succeeded successful changed change skipped skip unreachable reachable started finished
   match search regex version version_compare issubset subset issuperset superset any all isnan nan
   is_dir directory is_file file is_link link exists link_exists is_abs is_same_file same_file is_mount mount`.split(
    /\s+/,
  ),
)

/** `result | failed`, for `result is failed`. */
export function testAsFilter(name: string, test: Routine | undefined): Routine | undefined {
  if (!test || !TESTS_AS_FILTERS.has(name)) return undefined
  return (input, call) => {
    warnOfOldForm(call.site, `"| ${name}"`, `Write "is ${name}".`)
    return test(input, call)
  }
}

const PYTHON_2_METHODS: Routines<Map<Value, Value>> = {
  iteritems: bare(pairsIn),
  iterkeys: bare((dict) => [...dict.keys()]),
  itervalues: bare((dict) => [...dict.values()]),
  has_key: takes('key', (dict, key) => contains(dict, key)),
}

export function oldMethod(value: Value, name: Value): Callable | undefined {
  if (!(value instanceof Map) || typeof name !== 'string') return undefined
  const method = entryOf(PYTHON_2_METHODS, name)
  if (!method) return undefined
  return new Callable(name, (call) => {
    const hint = name === 'has_key' ? 'Write "KEY in DICTIONARY".' : `Write ".${name.slice('iter'.length)}()".`
    warnOfOldForm(call.site, `".${name}()"`, hint)
    return method(value, call)
  })
}

export function rangeAsList(value: Value, { at }: Source, scope: Scope): Value {
  if (!(value instanceof Range)) return value
  warnOfOldForm({ scope, at }, 'a loop over a bare range()', 'Add "| list".')
  return value.items()
}

export function blankAsText({ site }: Blank): string {
  warnOfOldForm(site, 'an "if" with no "else" as a whole value', `Add "else ''" or "else omit".`)
  return ''
}
