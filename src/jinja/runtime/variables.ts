import { MusterError } from '../../core/errors.ts'
import { type Dict, type Raw, type RawDict, Sealed, Template, type Value } from '../../core/value.ts'
import { textAsData } from '../old-forms/old-playbook.ts'
import { renderInline } from '../render.ts'
import { finishThrough } from './finish.ts'
import { isLazy, LazyDict, listLazily, mapLazily, noteTaken } from './lazy.ts'
import { newReading, noteRead, noteUnsteady, type Reading, recall, remember } from './remembered.ts'
import type { Scope } from './scope.ts'
import { isFinished } from './stored.ts'
import { orUndefined } from './undefined.ts'

/** From this size on, what is learnt of a list or dictionary is kept from one read to the next. */
const MANY_ITEMS = 64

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

function evaluateOnce(template: Template, scope: Scope, reading: Reading): Value {
  const known = recall(template, scope, reading)
  return known === undefined ? evaluateAndRemember(template, scope, reading) : known
}

function evaluateAndRemember(template: Template, scope: Scope, reading: Reading): Value {
  return remember(template, scope, reading, () => {
    const value = evaluate(template, scope)
    // What is lazy or undefined belongs to this scope.
    if (!isFinished(value)) noteUnsteady()
    return value
  })
}

const isDeferred = (raw: Raw) => raw instanceof Template || raw instanceof Sealed

/** As in Ansible, a key is never a template. */
function keyOf(key: Raw, scope: Scope): Value {
  return key instanceof Template ? key.text : expand(key, scope)
}

const plainKeyed = new WeakMap<RawDict, ReadonlyMap<Value, Raw>>()

function withPlainKeys(dict: RawDict, scope: Scope): ReadonlyMap<Value, Raw> {
  const known = plainKeyed.get(dict)
  if (known) return known
  const keyed = [...dict.keys()].every(isFinished)
    ? (dict as Map<Value, Raw>)
    : new Map(Array.from(dict, ([key, item]) => [keyOf(key, scope), item]))
  // Only a vault's key can depend on the scope.
  if (![...dict.keys()].some((key) => key instanceof Sealed)) plainKeyed.set(dict, keyed)
  return keyed
}

/** Authored data as a template sees it: each template in it runs when, and if, it is read. */
export const expand = (raw: Raw, scope: Scope): Value => expandIn(undefined, raw, scope)

function expandIn(outer: Reading | undefined, raw: Raw, scope: Scope): Value {
  if (raw instanceof Template) return outer ? evaluateOnce(raw, scope, outer) : evaluate(raw, scope)
  if (isFinished(raw) || isLazy(raw)) return raw
  if (raw instanceof Sealed) return expandIn(outer, raw.open(), scope)
  if (!(raw instanceof Map || Array.isArray(raw))) return raw
  const size = raw instanceof Map ? raw.size : raw.length
  return (size < MANY_ITEMS ? expandSmall : expandLarge)(outer, raw, scope)
}

const lazily = (raw: Raw[] | RawDict, scope: Scope, convert: (item: Raw) => Value) =>
  raw instanceof Map ? mapLazily(withPlainKeys(raw, scope), convert) : listLazily(raw, convert, isDeferred)

const expandSmall = (outer: Reading | undefined, raw: Raw[] | RawDict, scope: Scope) =>
  lazily(raw, scope, (item) => expandIn(outer, item, scope))

/** Hosts that each take all of it get the same copy. */
function expandLarge(outer: Reading | undefined, raw: Raw[] | RawDict, scope: Scope): Value {
  const reading = outer ?? newReading()
  let isUnread = true
  const lazy = lazily(raw, scope, (item) => {
    isUnread = false
    return expandIn(reading, item, scope)
  })
  finishThrough(lazy, (anew) => {
    const known = recall(raw, scope, reading)
    if (known !== undefined) return noteTaken(known)
    // What the items that were read earlier rest on is not known.
    return isUnread ? remember(raw, scope, reading, anew) : anew()
  })
  return lazy
}

export function readVariable(name: string, scope: Scope): Value | undefined {
  const raw = scope.get(name)
  noteRead(name, raw)
  if (isLazy(raw)) noteUnsteady()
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
