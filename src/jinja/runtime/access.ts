import type { Value } from '../../core/value.ts'
import { isInteger, numeric, PyObject, Tuple, tuple } from '../../python/objects.ts'
import { characters, keyIn } from '../../python/text.ts'
import { methodOf } from '../methods/index.ts'
import { oldMethod } from '../old-forms/values.ts'
import { asInteger, optional, wrongType } from './convert.ts'
import type { Site } from './frame.ts'
import { Range } from './range.ts'
import { defined, Undefined } from './undefined.ts'

/** One of the pairs that `groupby` gives. */
export class Group extends Tuple {}

export function attributeOf(value: Value, name: string): Value | undefined {
  if (value instanceof Group && (name === 'grouper' || name === 'list')) return value[name === 'list' ? 1 : 0]
  if (name === 'real' && numeric(value) !== undefined) return value
  const own = value instanceof PyObject ? value.attribute(name) : undefined
  return own === undefined ? methodOf(value, name) : own
}

function itemOf(value: Value, key: Value): Value | undefined {
  if (value instanceof Map) return value.get(keyIn(value, defined(key)))
  if (!isInteger(defined(key)) && typeof key !== 'boolean') return undefined
  if (typeof value === 'string') return characters(value).at(Number(key))
  return Array.isArray(value) || value instanceof Range ? value.at(Number(key)) : undefined
}

function absent(container: Value, missing: Value, site: Site): Value {
  if (container instanceof Undefined) return container
  return oldMethod(container, missing) ?? new Undefined({ site, missing, container })
}

/** `value.name`: an attribute, or else a key. */
export function getAttribute(value: Value, name: string, site: Site): Value {
  const attribute = attributeOf(value, name)
  const found = attribute === undefined ? itemOf(value, name) : attribute
  return found === undefined ? absent(value, name, site) : found
}

/** `value[key]`: a key or an index, or else an attribute. */
export function getItem(value: Value, key: Value, site: Site): Value {
  if (value instanceof Undefined) return value
  const item = itemOf(value, key)
  const found = item === undefined && typeof key === 'string' ? attributeOf(value, key) : item
  return found === undefined ? absent(value, key, site) : found
}

/** The indexes that `[start:stop:step]` picks among `length` items. */
export function sliceRange(length: number, bounds: readonly (Value | undefined)[]): Range {
  const [start, stop, step = 1] = bounds.map((bound) => optional(bound, asInteger))
  const [lowest, highest] = step < 0 ? [-1, length - 1] : [0, length]
  const clamp = (index: number) => Math.min(Math.max(index < 0 ? index + length : index, lowest), highest)
  const [first, last] = step < 0 ? [highest, lowest] : [lowest, highest]
  return new Range(start === undefined ? first : clamp(start), stop === undefined ? last : clamp(stop), step)
}

export function getSlice(value: Value, bounds: readonly (Value | undefined)[]): Value {
  if (value instanceof Undefined) return value
  if (value instanceof Range) {
    const { start, stop, step } = sliceRange(value.length, bounds)
    return new Range(value.start + start * value.step, value.start + stop * value.step, step * value.step)
  }
  if (typeof value !== 'string' && !Array.isArray(value)) return wrongType('a list or text to slice', value)
  const whole = typeof value === 'string' ? characters(value) : value
  const { start, stop, step, length } = sliceRange(whole.length, bounds)
  if (typeof whole === 'string' && step === 1) return whole.slice(start, stop)
  const picked = Array.from({ length }, (_, index) => whole[start + index * step] ?? null)
  return typeof value === 'string' ? picked.join('') : value instanceof Tuple ? tuple(picked) : picked
}
