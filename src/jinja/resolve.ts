import { type Dict, type Expression, type Raw, Sealed, Template, type Value } from '../core/value.ts'
import { formulaOf } from './compile/program.ts'
import { sumAsList, textAsData } from './old-forms/old-playbook.ts'
import { rangeAsList } from './old-forms/values.ts'
import { renderInline, runFormula } from './render.ts'
import { finish, OMIT } from './runtime/finish.ts'
import { LazyDict } from './runtime/lazy.ts'
import type { Scope } from './runtime/scope.ts'
import { isFinished } from './runtime/stored.ts'
import { placed, type Source } from './syntax/source.ts'

export function finishAt(source: Source, value: Value): Value {
  try {
    return finish(value)
  } catch (error) {
    throw placed(error, source)
  }
}

function resolveEntries(dict: ReadonlyMap<Raw, Raw>, scope: Scope, keyOf: (key: Raw) => Raw): Dict {
  const resolved: Dict = new Map()
  for (const [key, item] of dict) {
    const value = resolveInner(item, scope)
    if (value !== OMIT) resolved.set(resolveInner(keyOf(key), scope), value)
  }
  return resolved
}

function resolveInner(raw: Raw, scope: Scope): Value {
  if (isFinished(raw)) return raw
  if (raw instanceof Template) return finishAt(raw, sumAsList(renderInline(raw, scope), raw, scope))
  if (raw instanceof Sealed) return resolveInner(raw.open(), scope)
  if (raw instanceof LazyDict) return finish(raw)
  if (raw instanceof Map) return resolveEntries(raw, scope, (key) => (key instanceof Template ? key.text : key))
  return Array.isArray(raw) ? raw.map((item) => resolveInner(item, scope)).filter((item) => item !== OMIT) : finish(raw)
}

/**
 * Runs every template in authored data. `omit` is dropped from containers, and as a whole value gives `OMIT`.
 * Only the outermost dictionary's keys are templates, as the names in `set_fact` are.
 */
export function resolve(raw: Raw, scope: Scope): Value {
  if (isFinished(raw) || !(raw instanceof Map) || raw instanceof LazyDict) return resolveInner(raw, scope)
  return resolveEntries(raw, scope, (key) => key)
}

/** Like `resolve`, for the source of a loop, where a bare `range()` may stand for a list. */
export function resolveLoop(raw: Raw, scope: Scope): Value {
  if (Array.isArray(raw) && !isFinished(raw)) {
    return raw.map((item) => resolveLoop(item, scope)).filter((item) => item !== OMIT)
  }
  return raw instanceof Template
    ? finishAt(raw, rangeAsList(textAsData(renderInline(raw, scope), raw, scope), raw, scope))
    : resolveInner(raw, scope)
}

export function evaluate(expression: Expression, scope: Scope): Value {
  return finishAt(
    expression,
    runFormula(formulaOf(expression, 'expression', scope.surroundings.library), expression, scope),
  )
}
