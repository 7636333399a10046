import { Float, Opaque, type Value } from '../core/value.ts'

/** Exists only while a template runs: finished data holds lists. */
export class Tuple extends Array<Value> {
  static override get [Symbol.species](): ArrayConstructor {
    return Array
  }
}

export function tuple(items: Iterable<Value>): Tuple {
  const made = new Tuple()
  for (const item of items) made.push(item)
  return made
}

/** An object with Python behaviour of its own. */
export abstract class PyObject extends Opaque {
  /** Whether it may be part of finished data. A function or a range may not. */
  get storable(): boolean {
    return false
  }

  repr(): string {
    return this.toString()
  }

  truthy(): boolean {
    return true
  }

  equals(other: Value): boolean {
    return this === other || this.compare(other) === 0
  }

  /** Negative, zero or positive; `undefined` if the two have no order. */
  compare(_other: Value): number | undefined {
    return undefined
  }

  attribute(_name: string): Value | undefined {
    return undefined
  }

  /** What a loop over it sees, if it can be looped over. */
  items(): Value[] | undefined {
    return undefined
  }
}

export type Integer = number | bigint

export const isInteger = (value: Value | undefined): value is Integer =>
  typeof value === 'number' || typeof value === 'bigint'

/** The one form of each integer: a `number` wherever that is exact. */
export const integer = (value: bigint): Integer => (Number.isSafeInteger(Number(value)) ? Number(value) : value)

/** The amount that a bool, int or float stands for. */
export function numeric(value: Value | undefined): number | bigint | undefined {
  if (isInteger(value)) return value
  if (typeof value === 'boolean') return Number(value)
  return value instanceof Float ? value.value : undefined
}

/** What a dictionary's `items()` gives. */
export const pairsIn = (dict: ReadonlyMap<Value, Value>): Value[] => Array.from(dict, (entry) => tuple(entry))
