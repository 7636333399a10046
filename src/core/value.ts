import type { Position } from './errors.ts'

/** Python tells 2 from 2.0, so floats are boxed, and every bare `number` or `bigint` is an integer. */
export class Float {
  readonly value: number

  constructor(value: number) {
    this.value = value
  }
}

/** A Python object that is not JSON data, such as a date. */
export abstract class Opaque {
  abstract readonly typeName: string
  /** Python's `str()`. */
  abstract toString(): string
  /** How it is written in JSON. */
  toJSON(): string {
    return this.toString()
  }
}

/** A `bigint` is used only beyond the safe integers. */
export type Scalar = null | boolean | number | bigint | string | Float | Opaque

/** Finished data. Its strings are only ever text: nothing evaluates them. Treat containers as immutable. */
export type Value = Scalar | Value[] | Dict
export type Dict = Map<Value, Value>

/** Text with Jinja in it that the user wrote. Only loaders of the user's own files and flags make one. */
export class Template {
  readonly text: string
  readonly at: Position | undefined

  constructor(text: string, at?: Position) {
    this.text = text
    this.at = at
  }
}

/** A `!vault` value, opened on first use so that a run that never reads it needs no password. */
export class Sealed {
  readonly open: () => string | Template
  /** As it was written. */
  readonly envelope: string

  constructor(open: () => string | Template, envelope = '') {
    this.open = open
    this.envelope = envelope
  }
}

/** Data as the user wrote it. `resolve` in jinja/ turns it into a Value. */
export type Raw = Scalar | Template | Sealed | Raw[] | RawDict
export type RawDict = Map<Raw, Raw>
export type Variables = ReadonlyMap<string, Raw>

/** It holds nothing that has yet to be worked out. */
export function isLiteral(raw: Raw): raw is Value {
  if (Array.isArray(raw)) return raw.every(isLiteral)
  if (raw instanceof Map) return [...raw.keys(), ...raw.values()].every(isLiteral)
  return !(raw instanceof Template || raw instanceof Sealed)
}

export const holdsJinja = (text: string): boolean => /\{[{%#]/.test(text)

/** Marks text from the user's own files and flags as a template if there is any Jinja in it. */
export function authored(text: string, at?: Position): string | Template {
  return holdsJinja(text) ? new Template(text, at) : text
}

/** Ordinary JavaScript data, which may hold Values. `undefined` properties are left out. */
export type Plain = Value | undefined | Date | readonly Plain[] | Fields
export interface Fields {
  readonly [key: string]: Plain
}

export function toValue(plain: Plain): Value {
  if (plain === undefined || plain === null) return null
  if (typeof plain === 'number') return Number.isInteger(plain) ? plain : new Float(plain)
  if (typeof plain !== 'object' || plain instanceof Map || plain instanceof Float || plain instanceof Opaque) {
    return plain
  }
  if (plain instanceof Date) return `${plain.toISOString().slice(0, 19)}+00:00`
  return isList(plain) ? plain.map(toValue) : toDict(plain)
}

const isList = (plain: readonly Plain[] | Fields): plain is readonly Plain[] => Array.isArray(plain)

export function toDict(fields: Fields): Dict {
  const dict: Dict = new Map()
  for (const [key, field] of Object.entries(fields)) if (field !== undefined) dict.set(key, toValue(field))
  return dict
}

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json }

/** For libraries and wire formats. Loses the int and float distinction and the types of keys. */
export function toJson(value: Value): Json {
  if (typeof value === 'bigint') return Number(value)
  if (value instanceof Float) return value.value
  if (value instanceof Opaque) return value.toJSON()
  if (Array.isArray(value)) return value.map(toJson)
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [toJson(key), toJson(item)]))
  return value
}

const BOOLEAN_WORDS = new Map([
  ...['y', 'yes', 'on', '1', 'true', 't'].map((word) => [word, true] as const),
  ...['n', 'no', 'off', '0', 'false', 'f'].map((word) => [word, false] as const),
])

/** Reads a parameter, keyword or setting that means yes or no; `undefined` if it is neither. */
export function asBoolean(value: Raw | undefined): boolean | undefined {
  if (typeof value === 'boolean') return value
  const plain = value instanceof Float ? value.value : value
  if (typeof plain !== 'string' && typeof plain !== 'number') return undefined
  return BOOLEAN_WORDS.get(String(plain).trim().toLowerCase())
}

/** Reads a number, or text that holds one; `undefined` if it is neither. */
export function asNumber(value: Raw | undefined): number | undefined {
  if (typeof value === 'number' || typeof value === 'bigint') return Number(value)
  if (value instanceof Float) return value.value
  return typeof value === 'string' && /^\s*[-+]?(\d+\.?\d*|\.\d+)\s*$/.test(value) ? Number(value) : undefined
}

/** A bare Jinja expression, as in `when:` or `debug: var=`. */
export interface Expression {
  readonly text: string
  readonly at?: Position | undefined
}
export type Condition = boolean | Expression
