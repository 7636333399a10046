import { MusterError } from '../../core/errors.ts'
import { Float, type Value } from '../../core/value.ts'
import { sourceOf } from '../../core/views.ts'
import { DateTime } from '../../python/datetime.ts'
import { type Integer, integer, numeric, Tuple, tuple } from '../../python/objects.ts'
import { compare } from '../../python/order.ts'
import { percentFormat } from '../../python/percent-format.ts'
import { equal, keyIn, typeName } from '../../python/text.ts'
import { TimeDelta } from '../../python/timedelta.ts'
import { checkLimit } from '../limits.ts'
import type { Arithmetic, Comparison } from '../syntax/tree.ts'
import { joinLists } from './additions.ts'
import { asText, itemsOf, wrongType } from './convert.ts'
import { defined } from './undefined.ts'

const bitsIn = (value: bigint) => (value < 0n ? -value : value).toString(2).length

function integerArithmetic(operator: Arithmetic, a: bigint, b: bigint): Integer {
  if (operator === '+') return integer(a + b)
  if (operator === '-') return integer(a - b)
  if (operator === '*' || operator === '**') {
    checkLimit('bits in an integer', operator === '*' ? bitsIn(a) + bitsIn(b) : (bitsIn(a) - 1) * Number(b))
    return integer(operator === '*' ? a * b : a ** b)
  }
  const rest = ((a % b) + b) % b
  return integer(operator === '%' ? rest : (a - rest) / b)
}

function floatArithmetic(operator: Arithmetic, a: number, b: number): number {
  if (operator === '+') return a + b
  if (operator === '-') return a - b
  if (operator === '*') return a * b
  if (operator === '/') return a / b
  if (operator === '**') {
    const power = a ** b
    if (Number.isFinite(power) || !Number.isFinite(a + b)) return power
    throw new MusterError('this power is not a real number that a float can hold')
  }
  const remainder = a % b
  const rest = remainder === 0 ? 0 * b : remainder < 0 !== b < 0 ? remainder + b : remainder
  return operator === '%' ? rest : Math.round((a - rest) / b)
}

function repeat(sequence: Value, times: Value): Value | undefined {
  if (times instanceof Float || numeric(times) === undefined) return undefined
  const count = Math.max(0, Number(times))
  if (typeof sequence === 'string') return repeatText(sequence, count)
  if (!Array.isArray(sequence)) return undefined
  const { length } = sequence
  checkLimit('items in a generated list', length * count)
  const items = Array.from({ length: length * count }, (_, index) => sequence[index % length] ?? null)
  return sequence instanceof Tuple ? tuple(items) : items
}

export function repeatText(text: string, count: number): string {
  checkLimit('characters of generated text', text.length * count)
  return text.repeat(Math.max(0, count))
}

function add(a: Value, b: Value): Value | undefined {
  if (typeof a === 'string' && typeof b === 'string') return a + b
  if (!Array.isArray(a) || !Array.isArray(b) || a instanceof Tuple !== b instanceof Tuple) return undefined
  checkLimit('items in a generated list', a.length + b.length)
  return a instanceof Tuple ? tuple(a.concat(b)) : joinLists(a, b)
}

function timeArithmetic(operator: Arithmetic, a: Value, b: Value): Value | undefined {
  if (a instanceof DateTime && b instanceof TimeDelta && (operator === '+' || operator === '-')) {
    return a.plus(operator === '+' ? b.microseconds : -b.microseconds)
  }
  const apart = a instanceof DateTime && operator === '-' ? a.since(b) : undefined
  if (apart !== undefined) return new TimeDelta(apart)
  if (!(a instanceof TimeDelta)) {
    return b instanceof TimeDelta && (operator === '+' || operator === '*') ? timeArithmetic(operator, b, a) : undefined
  }
  if (b instanceof DateTime) return operator === '+' ? b.plus(a.microseconds) : undefined
  const isSpan = b instanceof TimeDelta
  if (!(isSpan ? ['+', '-', '%', '/', '//'] : ['*', '/', '//']).includes(operator)) return undefined
  const result = arithmetic(operator, integer(a.microseconds), isSpan ? integer(b.microseconds) : b)
  const amount = Number(numeric(result))
  if (isSpan && operator.startsWith('/')) return result
  return Number.isFinite(amount) ? new TimeDelta(BigInt(Math.round(amount))) : undefined
}

function otherArithmetic(operator: Arithmetic, a: Value, b: Value): Value | undefined {
  if (operator === '%' && typeof a === 'string') return percentFormat(a, b)
  const joined = operator === '+' ? add(a, b) : operator === '*' ? (repeat(a, b) ?? repeat(b, a)) : undefined
  return joined ?? timeArithmetic(operator, a, b)
}

export function arithmetic(operator: Arithmetic, a: Value, b: Value): Value {
  if (typeof a === 'number' && typeof b === 'number' && (operator === '+' || operator === '-')) {
    const result = operator === '+' ? a + b : a - b
    if (Number.isSafeInteger(result)) return result
  }
  const [x, y] = [numeric(a), numeric(b)]
  if (x === undefined || y === undefined) return otherArithmetic(operator, a, b) ?? mismatch(operator, a, b)
  if (y === 0 && ['/', '//', '%'].includes(operator)) throw new MusterError('division by zero')
  const exact = !(a instanceof Float || b instanceof Float || operator === '/' || (operator === '**' && y < 0))
  return exact
    ? integerArithmetic(operator, BigInt(x), BigInt(y))
    : new Float(floatArithmetic(operator, Number(x), Number(y)))
}

function mismatch(operator: Arithmetic, a: Value, b: Value): never {
  const types = [typeName(a), typeName(b)]
  const forText = types.includes('str') ? 'Join text with "~". Turn text into a number with "| int".' : undefined
  throw new MusterError(`"${operator}" does not work on ${types.join(' and ')}`, {
    hint: types.includes('dict') ? 'Merge dictionaries with "| combine(...)".' : forText,
  })
}

export function negate(value: Value): Value {
  if (value instanceof TimeDelta) return new TimeDelta(-value.microseconds)
  if (value instanceof Float) return new Float(-value.value)
  return integer(-BigInt(numeric(value) ?? wrongType('a number', value)))
}

export function contains(container: Value, item: Value): boolean {
  if (typeof container === 'string') return container.includes(asText(item))
  if (container instanceof Map) {
    if (item instanceof Map || (Array.isArray(item) && !(item instanceof Tuple))) wrongType('a key such as text', item)
    return container.has(keyIn(container, defined(item)))
  }
  const items = sourceOf(container) ?? itemsOf(container)
  for (let index = 0; index < items.length; index++) if (equal(items.at(index) ?? null, item)) return true
  return false
}

export const COMPARISONS: Readonly<Record<Comparison, (a: Value, b: Value) => boolean>> = {
  '==': (a, b) => equal(a, b),
  '!=': (a, b) => !equal(a, b),
  '<': (a, b) => compare(a, b) < 0,
  '<=': (a, b) => compare(a, b) <= 0,
  '>': (a, b) => compare(a, b) > 0,
  '>=': (a, b) => compare(a, b) >= 0,
  in: (a, b) => contains(b, a),
  'not in': (a, b) => !contains(b, a),
}
