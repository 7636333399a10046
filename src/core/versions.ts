// A loop that builds up a list or a dictionary leaves a version of it in each item's result. As copies, those would
// take the square of its size. So versions share one store, which only the newest may add to, and each sees its part.
// They hold only finished data.

import { type Dict, Float, type Value } from './value.ts'
import { DictView, type ListSource, listView, sourceOf } from './views.ts'

/** Anything smaller is copied. */
export const WORTH_SHARING = 256

/** What a version has that the one before it had not. */
export interface Growth {
  readonly earlier: Value[] | Dict | undefined
  readonly added: Value[] | Dict
}

/** `front` is in reverse, so that both ends grow by a push. */
interface ListStore {
  readonly front: Value[]
  readonly back: Value[]
}

class ListVersion implements ListSource {
  readonly store: ListStore
  readonly growth: Growth
  readonly length: number
  readonly #inFront: number

  constructor(store: ListStore, growth: Growth) {
    this.store = store
    this.growth = growth
    this.length = store.front.length + store.back.length
    this.#inFront = store.front.length
  }

  get isNewest(): boolean {
    return this.length === this.store.front.length + this.store.back.length
  }

  at(index: number): Value {
    const { front, back } = this.store
    return (index < this.#inFront ? front[this.#inFront - 1 - index] : back[index - this.#inFront]) ?? null
  }

  all(): Value[] {
    const back = this.store.back.slice(0, this.length - this.#inFront)
    return this.#inFront === 0 ? back : this.store.front.slice(0, this.#inFront).reverse().concat(back)
  }
}

export function nextList(before: Value[], list: Value[], after: Value[]): Value[] {
  const version = sourceOf(list)
  const shares = version instanceof ListVersion && version.isNewest
  const store = shares ? version.store : { front: [], back: list.slice() }
  for (const item of before.toReversed()) store.front.push(item)
  for (const item of after) store.back.push(item)
  return listView(new ListVersion(store, { earlier: shares ? list : undefined, added: before.concat(after) }))
}

/** A key's value from the store's write of this number on. */
interface Write {
  readonly number: number
  readonly value: Value
  readonly earlier: Write | undefined
}

class DictStore {
  readonly latest = new Map<Value, Write>()
  writes = 0

  write(entries: Dict): this {
    for (const [key, value] of entries) {
      this.latest.set(key, { number: ++this.writes, value, earlier: this.latest.get(key) })
    }
    return this
  }
}

class DictVersion extends DictView {
  readonly #store: DictStore
  readonly #growth: Growth
  readonly #writes: number
  readonly #size: number

  constructor(dict: Dict, changes: Dict) {
    super()
    const shares = dict instanceof DictVersion && dict.#mayGrow
    this.#store = (shares ? dict.#store : new DictStore().write(dict)).write(changes)
    this.#growth = { earlier: shares ? dict : undefined, added: changes }
    this.#writes = this.#store.writes
    this.#size = this.#store.latest.size
  }

  /** A store keeps the values that were replaced, so one that is mostly those is left behind. */
  get #mayGrow(): boolean {
    return this.#writes === this.#store.writes && this.#writes < 2 * this.#size
  }

  get growth(): Growth {
    return this.#growth
  }

  override get size(): number {
    return this.#size
  }

  override has(key: Value): boolean {
    return this.get(key) !== undefined
  }

  override get(key: Value): Value | undefined {
    let write = this.#store.latest.get(key)
    while (write && write.number > this.#writes) write = write.earlier
    return write?.value
  }

  override *keys(): MapIterator<Value> {
    let left = this.#size
    for (const key of this.#store.latest.keys()) {
      if (left-- === 0) return
      yield key
    }
  }
}

export const nextDict = (dict: Dict, changes: Dict): Dict => new DictVersion(dict, changes)

/** `undefined` for anything but a version. */
export function growthOf(value: unknown): Growth | undefined {
  const version = sourceOf(value) ?? value
  return version instanceof ListVersion || version instanceof DictVersion ? version.growth : undefined
}

/** Whether it is, or as a dictionary holds, a large list or dictionary that is not a version yet. */
export function isWorthSharing(value: Value): boolean {
  if (growthOf(value)) return false
  if (Array.isArray(value)) return value.length >= WORTH_SHARING
  return value instanceof Map && (value.size >= WORTH_SHARING || [...value.values()].some(isWorthSharing))
}

/** `later` as the next version of `earlier`, where it only adds to that. Both are finished data. */
export function asNextVersion(earlier: Value | undefined, later: Value): Value {
  if (earlier === later || !isWorthSharing(later)) return later
  if (Array.isArray(earlier) && Array.isArray(later)) return asNextList(earlier, later)
  if (!(earlier instanceof Map && later instanceof Map)) return later
  if (later.size >= WORTH_SHARING) return asNextDict(earlier, later)
  return new Map(Array.from(later, ([key, value]) => [key, asNextVersion(earlier.get(key), value)]))
}

function asNextList(earlier: Value[], later: Value[]): Value[] {
  const added = later.length - earlier.length
  if (added < 0 || added > earlier.length) return later
  if (added === 0) return isSame(earlier, later) ? earlier : later
  const start = [0, added].find((start) => earlier.every((item, index) => isSame(item, later[start + index] ?? null)))
  return start === undefined ? later : nextList(later.slice(0, start), earlier, later.slice(start + earlier.length))
}

function asNextDict(earlier: Dict, later: Dict): Dict {
  const keys = earlier.keys()
  const changes: Dict = new Map()
  for (const [key, value] of later) {
    const held = keys.next()
    if (!held.done && held.value !== key) return later
    if (held.done || !isSame(earlier.get(key) ?? null, value)) changes.set(key, asNextVersion(earlier.get(key), value))
  }
  return keys.next().done && changes.size < later.size / 2 ? nextDict(earlier, changes) : later
}

/** Stricter than Python's `==`: types and the order of keys count. */
function isSame(a: Value, b: Value): boolean {
  if (a === b) return true
  if (a instanceof Float) return b instanceof Float && Object.is(a.value, b.value)
  if (a instanceof Map) return b instanceof Map && isSame([...a], [...b])
  if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false
  return a.every((item, index) => isSame(item, b[index] ?? null))
}
