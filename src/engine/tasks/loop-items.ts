import { MusterError } from '../../core/errors.ts'
import { type Dict, type Raw, toDict, type Value } from '../../core/value.ts'
import { evaluate, resolveLoop, runLookup, UndefinedError } from '../../jinja/index.ts'
import type { Scope } from '../../jinja/scope.ts'
import { parseData } from '../../modules/sdk/dict-text.ts'
import type { Loop } from '../../playbook/model.ts'
import { LOOKUPS_OF_TEXT } from '../../playbook/old-forms.ts'
import { typeName } from '../../python/text.ts'
import { writtenText } from '../../yaml/variables.ts'
import { booleanKeyword, textKeyword } from '../plays/keywords.ts'
import type { Placed } from '../plays/walk.ts'

export interface LoopItem {
  readonly value: Value
  readonly index: number
  /** `item` and its companions. They also go into the item's result. */
  readonly variables: ReadonlyMap<string, Value>
}

export function loopItems(step: Placed['step'], loop: Loop, scope: Scope): LoopItem[] {
  const values = loopValues(step, loop, scope)
  const variable = textKeyword(loop.variable, scope) ?? 'item'
  const indexVariable = textKeyword(loop.indexVariable, scope)
  const extended = booleanKeyword('extended', loop.extended, scope)
  const withAll = booleanKeyword('extended_allitems', loop.extendedAllItems, scope) ?? true
  return values.map((value, index) => {
    const variables = new Map<string, Value>([
      [variable, value],
      ['ansible_loop_var', variable],
    ])
    if (indexVariable) variables.set(indexVariable, index).set('ansible_index_var', indexVariable)
    if (extended) variables.set('ansible_loop', position(values, index, withAll))
    return { value, index, variables }
  })
}

function position(values: Value[], index: number, withAll: boolean): Dict {
  const { length } = values
  const where = toDict({
    index: index + 1,
    index0: index,
    first: index === 0,
    last: index === length - 1,
    length,
    revindex: length - index,
    revindex0: length - index - 1,
    nextitem: values[index + 1],
    previtem: values[index - 1],
  })
  return withAll ? where.set('allitems', values) : where
}

function kindSoughtBy(step: Placed['step']) {
  const module = step.kind === 'task' ? writtenText(step.action.module) : ''
  return module.includes('template') ? 'templates' : module.includes('var') ? 'vars' : 'files'
}

function loopValues(step: Placed['step'], loop: Loop, scope: Scope): Value[] {
  const source = bareVariable(loop, scope) ?? loop.source
  if (loop.lookup?.endsWith('first_found')) {
    const surroundings = { ...scope.surroundings, soughtKind: kindSoughtBy(step) } as const
    // It must see its terms one by one, to pass over those that are undefined.
    return runLookup(loop.lookup, source, { ...scope, surroundings })
  }
  const value = fromText(resolveLoop(source, scope), loop, scope)
  if (loop.lookup) return runLookup(loop.lookup, value, scope)
  if (Array.isArray(value)) return value
  throw new MusterError(`loop needs a list, not ${typeName(value)}`, {
    at: loop.at,
    hint:
      value instanceof Map ? 'For a dictionary, add | dict2items.' : 'For a lookup, use query() in place of lookup().',
  })
}

function bareVariable({ bareVariable: bare, at, lookup = '' }: Loop, scope: Scope): Raw | undefined {
  if (!bare || scope.get(bare.name) === undefined) return undefined
  const takesText = LOOKUPS_OF_TEXT.has(lookup)
  try {
    const value = evaluate({ text: bare.expression, at }, scope)
    if (takesText && !Array.isArray(value) && !scope.surroundings.isOldPlaybook?.()) return undefined
    const message = 'a bare variable in a loop is an old form'
    scope.surroundings.warn({ severity: 'warning', message, at, hint: `Write "{{ ${bare.expression} }}".` })
    return value
  } catch (error) {
    // `nginx.conf` may be a file's name even where `nginx` is a variable.
    if (error instanceof UndefinedError && takesText) return undefined
    throw error
  }
}

/** Old releases turned text that looked like a list or a dictionary into one. */
function fromText(value: Value, { at, lookup }: Loop, scope: Scope): Value {
  if (typeof value !== 'string' || !(lookup === 'dict' ? /^\s*\{/ : /^\s*\[/).test(value)) return value
  const parsed = parseData(value)
  if (parsed === undefined) return value
  const message = 'a list written as text and given to a loop is an old form'
  scope.surroundings.warn({ severity: 'warning', message, at, hint: 'Add | from_yaml, or build a real list.' })
  return parsed
}
