import { MusterError } from '../../core/errors.ts'
import { type Dict, type Raw, type RawDict, Sealed, Template, type Value } from '../../core/value.ts'
import { textAsData } from '../old-forms/old-playbook.ts'
import { renderInline } from '../render.ts'
import { isFinished } from './finish.ts'
import { deferItem, LazyDict, mapLazily } from './lazy.ts'
import type { Scope } from './scope.ts'
import { orUndefined } from './undefined.ts'

/** The templates being worked out, outermost first. */
const pending: { template: Template; scope: Scope }[] = []

function evaluate(template: Template, scope: Scope): Value {
  const repeated = pending.findIndex((outer) => outer.template === template && outer.scope === scope)
  if (repeated >= 0) {
    const circle = [...pending.slice(repeated).map((step) => step.template.text.trim()), template.text.trim()]
    throw new MusterError('this value is defined in terms of itself', {
      at: template.at,
      hint: `${circle.join(' needs ')}. Give one of the variables another name.`,
    })
  }
  pending.push({ template, scope })
  try {
    return orUndefined(() => textAsData(renderInline(template, scope), template, scope))
  } finally {
    pending.pop()
  }
}

/** As in Ansible, a key is never a template. */
function keyOf(key: Raw, scope: Scope): Value {
  return key instanceof Template ? key.text : expand(key, scope)
}

function withPlainKeys(dict: RawDict, scope: Scope): Map<Value, Raw> {
  return new Map(Array.from(dict, ([key, item]) => [keyOf(key, scope), item]))
}

/** Authored data as a template sees it: each template in it runs when, and if, it is read. */
export function expand(raw: Raw, scope: Scope): Value {
  if (isFinished(raw) || raw instanceof LazyDict) return raw
  if (raw instanceof Template) return evaluate(raw, scope)
  if (raw instanceof Sealed) return expand(raw.open(), scope)
  if (raw instanceof Map) return mapLazily(withPlainKeys(raw, scope), (item) => expand(item, scope))
  if (!Array.isArray(raw)) return raw
  const list: Value[] = []
  for (const [index, item] of raw.entries()) {
    if (item instanceof Template || item instanceof Sealed) deferItem(list, index, () => expand(item, scope))
    else list.push(expand(item, scope))
  }
  return list
}

export function readVariable(name: string, scope: Scope): Value | undefined {
  const raw = scope.get(name)
  return raw === undefined ? undefined : expand(raw, scope)
}

/** Every variable of a scope, each worked out in that scope when read. */
export function variablesOf(scope: Scope): Dict {
  return new LazyDict({
    keys: () => scope.names(),
    has: (name) => typeof name === 'string' && scope.get(name) !== undefined,
    get: (name) => (typeof name === 'string' ? readVariable(name, scope) : undefined),
  })
}
