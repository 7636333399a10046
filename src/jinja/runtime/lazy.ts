import type { Dict, Value } from '../../core/value.ts'
import { Tuple } from '../../python/objects.ts'

export interface DictSource {
  keys(): Iterable<Value>
  has(key: Value): boolean
  get(key: Value): Value | undefined
}

let reads: Value[] | undefined

/** Runs `work`, adding to `read` each key and value that it takes from a lazy dictionary. */
export function watchingReads<Result>(read: Value[] | undefined, work: () => Result): Result {
  const outer = reads
  reads = read
  try {
    return work()
  } finally {
    reads = outer
    if (outer && read) for (const value of read) outer.push(value)
  }
}

/** What is read to work a value out is no business of whoever asked for that value. */
const unwatched = <Result>(work: () => Result): Result => (reads ? watchingReads(undefined, work) : work())

/** A dictionary whose values are worked out when read. Changes to it never reach its source. */
export class LazyDict extends Map<Value, Value> {
  readonly #source: DictSource
  #changedKeys: Set<Value> | undefined

  constructor(source: DictSource) {
    super()
    this.#source = source
  }

  override has(key: Value): boolean {
    return (this.#changedKeys ?? this.#source).has(key)
  }

  override get(key: Value): Value | undefined {
    if (this.#changedKeys?.has(key) === false) return undefined
    const value = super.has(key) ? super.get(key) : unwatched(() => this.#source.get(key))
    if (value !== undefined) reads?.push(key, value)
    return value
  }

  override get size(): number {
    return (this.#changedKeys ?? new Set(this.#source.keys())).size
  }

  override *keys(): MapIterator<Value> {
    yield* this.#changedKeys ?? this.#source.keys()
  }

  override *values(): MapIterator<Value> {
    for (const key of this.keys()) yield this.get(key) ?? null
  }

  override *entries(): MapIterator<[Value, Value]> {
    for (const key of this.keys()) yield [key, this.get(key) ?? null]
  }

  override [Symbol.iterator](): MapIterator<[Value, Value]> {
    return this.entries()
  }

  override forEach(visit: (value: Value, key: Value, dict: Dict) => void): void {
    for (const [key, value] of this) visit(value, key, this)
  }

  override set(key: Value, value: Value): this {
    this.#ownKeys().add(key)
    return super.set(key, value)
  }

  override delete(key: Value): boolean {
    super.delete(key)
    return this.#ownKeys().delete(key)
  }

  override clear(): void {
    super.clear()
    this.#ownKeys().clear()
  }

  #ownKeys(): Set<Value> {
    this.#changedKeys ??= new Set(this.#source.keys())
    return this.#changedKeys
  }
}

/** `get` is asked anew at each read, so the dictionary follows its source. */
export function lazyDict(keys: () => Iterable<string>, get: (key: string) => Value | undefined): Dict {
  const read = (key: Value) => (typeof key === 'string' ? get(key) : undefined)
  return new LazyDict({ keys, get: read, has: (key) => read(key) !== undefined })
}

/** `dict` with each value converted when it is first read. */
export function mapLazily<Item>(dict: ReadonlyMap<Value, Item>, convert: (item: Item) => Value): Dict {
  const converted: Dict = new Map()
  return new LazyDict({
    keys: () => dict.keys(),
    has: (key) => dict.has(key),
    get(key) {
      if (converted.has(key)) return converted.get(key)
      const item = dict.get(key)
      return item === undefined ? undefined : converted.set(key, convert(item)).get(key)
    },
  })
}

const partlyDeferred = new WeakSet<readonly Value[]>()

/** Has `list[index]` worked out when it is first read. */
export function deferItem(list: Value[], index: number, work: () => Value): void {
  const settle = (value: Value) => {
    Object.defineProperty(list, index, { value, writable: true })
    return value
  }
  const get = () => settle(unwatched(work))
  Object.defineProperty(list, index, { get, set: settle, enumerable: true, configurable: true })
  partlyDeferred.add(list)
}

/** The list, with None for each item that has not been worked out yet. */
export function settledItems(list: readonly Value[]): readonly Value[] {
  if (!partlyDeferred.has(list)) return list
  return Array.from(list.keys(), (index): Value => Object.getOwnPropertyDescriptor(list, index)?.value ?? null)
}

/** A deep copy that pays only for the dictionaries that are looked into. */
export function privateCopy(value: Value): Value {
  if (value instanceof Map) return mapLazily(value, privateCopy)
  if (!Array.isArray(value)) return value
  return value instanceof Tuple ? Tuple.from(value, privateCopy) : value.map(privateCopy)
}
