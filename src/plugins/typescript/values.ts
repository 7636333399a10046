// Users' code sees plain JavaScript values, and none of muster's classes.
import { MusterError } from '../../core/errors.ts'
import { Float, Opaque, toValue, type Value } from '../../core/value.ts'
import { OMIT } from '../../jinja/index.ts'
import { integer } from '../../python/objects.ts'
import { toText } from '../../python/text.ts'

/** A copy, which its taker may change. */
export function toJavaScript(value: Value): unknown {
  if (value === OMIT) return undefined
  if (value instanceof Float) return value.value
  if (value instanceof Opaque) return value.toJSON()
  if (Array.isArray(value)) return Array.from(value, toJavaScript)
  if (!(value instanceof Map)) return value
  return Object.fromEntries(Array.from(value, ([key, item]) => [toText(key), toJavaScript(item)]))
}

/** For messages, which must not show the value itself. */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value)
  if (typeof value === 'string') return 'text'
  if (typeof value !== 'object') return `a ${typeof value}`
  if (Array.isArray(value)) return 'a list'
  const prototype: object | null = Object.getPrototypeOf(value)
  return prototype === null || prototype === Object.prototype
    ? 'an object'
    : `an instance of ${prototype.constructor.name}`
}

export function fromJavaScript(given: unknown, around: readonly unknown[] = []): Value {
  if (given === undefined || given === null) return null
  if (typeof given === 'string' || typeof given === 'boolean') return given
  if (typeof given === 'number') return Number.isSafeInteger(given) ? given + 0 : new Float(given)
  if (typeof given === 'bigint') return integer(given)
  if (given instanceof Date) return toValue(given)
  if (around.includes(given)) throw new MusterError('the result contains itself')
  const inner = (item: unknown) => fromJavaScript(item, [...around, given])
  if (Array.isArray(given) || given instanceof Set) return Array.from(given, inner)
  if (given instanceof Map) return new Map(Array.from(given, ([key, item]) => [inner(key), inner(item)]))
  if (kindOf(given) !== 'an object') {
    throw new MusterError(`the result holds ${kindOf(given)}, which is not data`, {
      hint: given instanceof Promise ? 'Await it.' : 'Give text, numbers, booleans, null, lists and plain objects.',
    })
  }
  const entries = Object.entries(given).filter(([, item]) => item !== undefined)
  return new Map(entries.map(([key, item]) => [key, inner(item)]))
}
