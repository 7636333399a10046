// `+` and `combine` do not copy large stored data. They note what was added, and `finish` makes the next version of it.

import type { Dict, Value } from '../../core/value.ts'
import { WORTH_SHARING } from '../../core/versions.ts'
import { DictView, type ListSource, listView, sourceOf } from '../../core/views.ts'
import { isStored } from './stored.ts'

export class ListWithAdditions implements ListSource {
  readonly before: Value[]
  readonly stored: Value[]
  readonly after: Value[]
  readonly length: number
  #all: Value[] | undefined

  constructor(before: Value[], stored: Value[], after: Value[]) {
    this.before = before
    this.stored = stored
    this.after = after
    this.length = before.length + stored.length + after.length
  }

  at(index: number): Value {
    return this.all()[index] ?? null
  }

  all(): Value[] {
    this.#all ??= this.before.concat(this.stored.slice(), this.after)
    return this.#all
  }
}

export class DictWithChanges extends DictView {
  readonly stored: Dict
  readonly changes: Dict
  readonly #newKeys: Value[]

  constructor(stored: Dict, changes: Dict) {
    super()
    this.stored = stored
    this.changes = changes
    this.#newKeys = [...changes.keys()].filter((key) => !stored.has(key))
  }

  override get size(): number {
    return this.stored.size + this.#newKeys.length
  }

  override has(key: Value): boolean {
    return this.changes.has(key) || this.stored.has(key)
  }

  override get(key: Value): Value | undefined {
    return (this.changes.has(key) ? this.changes : this.stored).get(key)
  }

  override *keys(): MapIterator<Value> {
    yield* this.stored.keys()
    yield* this.#newKeys
  }
}

function additionsTo(list: Value[]): ListWithAdditions | undefined {
  if (list.length < WORTH_SHARING) return undefined
  if (isStored(list)) return new ListWithAdditions([], list, [])
  const source = sourceOf(list)
  return source instanceof ListWithAdditions ? source : undefined
}

export function joinLists(a: Value[], b: Value[]): Value[] {
  const longer = additionsTo(a.length >= b.length ? a : b)
  if (!longer) return a.concat(b)
  const { before, stored, after } = longer
  return listView(
    a.length >= b.length
      ? new ListWithAdditions(before, stored, [...after, ...b])
      : new ListWithAdditions([...a, ...before], stored, after),
  )
}

export function withChanges(dict: Dict, changes: Dict): Dict {
  if (isStored(dict) && dict.size >= Math.max(WORTH_SHARING, changes.size)) return new DictWithChanges(dict, changes)
  if (dict instanceof DictWithChanges) return new DictWithChanges(dict.stored, withChanges(dict.changes, changes))
  const changed = new Map(dict)
  for (const [key, value] of changes) changed.set(key, value)
  return changed
}
