import type { Dict, Value } from '../../core/value.ts'
import { DictView, type ListSource, listView, sourceOf } from '../../core/views.ts'
import { Tuple } from '../../python/objects.ts'

export interface DictSource {
  keys(): Iterable<Value>
  /** Spares counting the keys. */
  size?(): number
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

/** For all of a lazy value that was had without reading it. */
export function noteTaken(value: Value): Value {
  reads?.push(value)
  return value
}

/** What is read to work a value out is no business of whoever asked for that value. */
const unwatched = <Result>(work: () => Result): Result => (reads ? watchingReads(undefined, work) : work())

/** A dictionary whose values are worked out when read. Changes to it never reach its source. */
export class LazyDict extends DictView {
  readonly #source: DictSource
  #changed: Dict | undefined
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
    const value = this.#changed?.has(key) ? this.#changed.get(key) : unwatched(() => this.#source.get(key))
    if (value !== undefined) reads?.push(key, value)
    return value
  }

  override get size(): number {
    return this.#changedKeys?.size ?? this.#source.size?.() ?? new Set(this.#source.keys()).size
  }

  override *keys(): MapIterator<Value> {
    yield* this.#changedKeys ?? this.#source.keys()
  }

  override set(key: Value, value: Value): this {
    this.#ownKeys().add(key)
    this.#changed = (this.#changed ?? new Map()).set(key, value)
    return this
  }

  override delete(key: Value): boolean {
    this.#changed?.delete(key)
    return this.#ownKeys().delete(key)
  }

  override clear(): void {
    this.#changed = undefined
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

class MappedEntries<Item> implements DictSource {
  readonly #dict: ReadonlyMap<Value, Item>
  readonly #convert: (item: Item) => Value
  #converted: Dict | undefined

  constructor(dict: ReadonlyMap<Value, Item>, convert: (item: Item) => Value) {
    this.#dict = dict
    this.#convert = convert
  }

  keys(): Iterable<Value> {
    return this.#dict.keys()
  }

  size(): number {
    return this.#dict.size
  }

  has(key: Value): boolean {
    return this.#dict.has(key)
  }

  get(key: Value): Value | undefined {
    const item = this.#dict.get(key)
    if (item === undefined || this.#converted?.has(key)) return this.#converted?.get(key)
    const value = this.#convert(item)
    if (value !== item) this.#converted = (this.#converted ?? new Map()).set(key, value)
    return value
  }
}

/** `dict` with each value converted when it is first read. */
export const mapLazily = <Item>(dict: ReadonlyMap<Value, Item>, convert: (item: Item) => Value): Dict =>
  new LazyDict(new MappedEntries(dict, convert))

class LazyItems implements ListSource {
  readonly length: number
  readonly #work: (index: number) => Value
  readonly #isDeferred: (index: number) => boolean
  readonly #known: Value[] = []

  constructor(length: number, work: (index: number) => Value, isDeferred: (index: number) => boolean) {
    this.length = length
    this.#work = work
    this.#isDeferred = isDeferred
  }

  at(index: number): Value {
    const known = this.#known[index]
    if (known !== undefined) return known
    const value = reads ? unwatched(() => this.#work(index)) : this.#work(index)
    this.#known[index] = value
    return value
  }

  settled(): Value[] {
    return Array.from({ length: this.length }, (_, index) =>
      this.#isDeferred(index) ? (this.#known[index] ?? null) : this.at(index),
    )
  }
}

/** `list` with each item converted when it is first read. Converting a deferred one runs something. */
export const listLazily = <Item>(
  list: readonly Item[],
  convert: (item: Item) => Value,
  isDeferred: (item: Item) => boolean,
): Value[] =>
  listView(
    new LazyItems(
      list.length,
      (index) => convert(list[index] as Item),
      (index) => isDeferred(list[index] as Item),
    ),
  )

export const isLazy = (value: unknown): value is Dict | Value[] =>
  value instanceof LazyDict || sourceOf(value) instanceof LazyItems

/** The list, with None for each item that has not been worked out yet. */
export function settledItems(list: readonly Value[]): readonly Value[] {
  const source = sourceOf(list)
  return source instanceof LazyItems ? source.settled() : list
}

/** A deep copy that pays only for the dictionaries that are looked into. */
export function privateCopy(value: Value): Value {
  if (value instanceof Map) return mapLazily(value, privateCopy)
  if (!Array.isArray(value)) return value
  return value instanceof Tuple ? Tuple.from(value, privateCopy) : value.map(privateCopy)
}
