// Lists and dictionaries that keep their items elsewhere. Whoever reads one cannot tell it from an array or a Map.

import type { Value } from './value.ts'

export interface ListSource {
  readonly length: number
  /** The index is within the length. */
  at(index: number): Value
  /** The items in an array. A source that has them at hand gives this, and is then walked at an array's speed. */
  all?(): Value[]
}

const SOURCE = Symbol('source')

const CHANGING = ['push', 'pop', 'shift', 'unshift', 'splice', 'sort', 'reverse', 'fill', 'copyWithin']
const NOT_WALKING = new Set<string | symbol>(['at', 'constructor', ...CHANGING])

class ListTraps implements ProxyHandler<Value[]> {
  readonly #source: ListSource

  constructor(source: ListSource) {
    this.#source = source
  }

  get(empty: Value[], property: string | symbol): unknown {
    const source = this.#source
    if (property === SOURCE) return source
    if (property === 'length') return source.length
    if (this.#isIndex(property)) return source.at(Number(property))
    const member: unknown = Reflect.get(empty, property)
    const walks = typeof member === 'function' && !NOT_WALKING.has(property)
    return walks && source.all ? member.bind(source.all()) : member
  }

  has(empty: Value[], property: string | symbol): boolean {
    return this.#isIndex(property) || property in empty
  }

  ownKeys(): string[] {
    return [...Array.from({ length: this.#source.length }, (_, index) => `${index}`), 'length']
  }

  getOwnPropertyDescriptor(empty: Value[], property: string | symbol): PropertyDescriptor | undefined {
    if (property === 'length') return { value: this.#source.length, writable: true }
    if (!this.#isIndex(property)) return undefined
    return { value: this.get(empty, property), writable: true, enumerable: true, configurable: true }
  }

  defineProperty(): never {
    return refuseChange()
  }

  deleteProperty(): never {
    return refuseChange()
  }

  #isIndex(property: string | symbol): boolean {
    return typeof property === 'string' && property.charAt(0) >= '0' && Number(property) < this.#source.length
  }
}

function refuseChange(): never {
  throw new Error('a view cannot be changed')
}

export const listView = (source: ListSource): Value[] => new Proxy([], new ListTraps(source))

/** `undefined` for anything but a view of a list. */
export const sourceOf = (value: unknown): ListSource | undefined =>
  Array.isArray(value) ? (value as { [SOURCE]?: ListSource })[SOURCE] : undefined

export abstract class DictView<Key = Value, Item = Value> extends Map<Key, Item> {
  abstract override get size(): number
  abstract override has(key: Key): boolean
  abstract override get(key: Key): Item | undefined
  abstract override keys(): MapIterator<Key>

  override *values(): MapIterator<Item> {
    for (const key of this.keys()) yield (this.get(key) ?? null) as Item
  }

  override *entries(): MapIterator<[Key, Item]> {
    for (const key of this.keys()) yield [key, (this.get(key) ?? null) as Item]
  }

  override [Symbol.iterator](): MapIterator<[Key, Item]> {
    return this.entries()
  }

  override forEach(visit: (value: Item, key: Key, dict: Map<Key, Item>) => void): void {
    for (const [key, value] of this) visit(value, key, this)
  }

  override set(_key: Key, _value: Item): this {
    return refuseChange()
  }

  override delete(_key: Key): boolean {
    return refuseChange()
  }

  override clear(): void {
    refuseChange()
  }
}
