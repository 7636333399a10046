import { entryOf } from '../../core/entry-of.ts'
import { MusterError } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import { Float, type Value } from '../../core/value.ts'
import { dumpJson } from '../../python/json.ts'
import { integer, numeric } from '../../python/objects.ts'
import { sortedBy } from '../../python/order.ts'
import { reversed } from '../../python/str.ts'
import { parseInteger, parseReal } from '../filters/numbers.ts'
import { asDict, asList, asReal, asText, lengthOf, wrongType } from '../runtime/convert.ts'
import { arithmetic, contains, negate } from '../runtime/operators.ts'
import { defined } from '../runtime/undefined.ts'

/** An argument written `&expression`. */
type Reference = (item: Value) => Value

export function typeOf(value: Value): string {
  if (defined(value) === null) return 'null'
  if (typeof value === 'boolean') return 'boolean'
  if (numeric(value) !== undefined) return 'number'
  return Array.isArray(value) ? 'array' : value instanceof Map ? 'object' : 'string'
}

const number = (value: Value) => (typeOf(value) === 'number' ? value : wrongType('a number', value))
const sum = (list: Value) => asList(list).reduce<Value>((total, item) => arithmetic('+', total, number(item)), 0)

function sorted(list: Value, keyOf: Reference = (item) => item, reverse = false): Value[] {
  return sortedBy(
    asList(list),
    (item) => (typeOf(keyOf(item)) === 'string' ? keyOf(item) : number(keyOf(item))),
    reverse,
  )
}

function toNumber(value: Value): Value {
  if (typeof value !== 'string') return typeOf(value) === 'number' ? value : null
  const real = parseReal(value)
  return parseInteger(value) ?? (real === undefined ? null : new Float(real))
}

/** Each takes as many arguments as it declares, or any number from one up if it declares none. */
const FUNCTIONS: Readonly<Record<string, (...args: Value[]) => Value>> = {
  abs: (value) => (asReal(number(value)) < 0 ? negate(value) : value),
  avg: (list) => (asList(list).length === 0 ? null : arithmetic('/', sum(list), lengthOf(list))),
  ceil: (value) => integer(BigInt(Math.ceil(asReal(number(value))))),
  floor: (value) => integer(BigInt(Math.floor(asReal(number(value))))),
  contains: (whole, part) => contains(typeof whole === 'string' ? whole : asList(whole), part),
  starts_with: (text, prefix) => asText(text).startsWith(asText(prefix)),
  ends_with: (text, suffix) => asText(text).endsWith(asText(suffix)),
  join: (separator, list) => asList(list).map(asText).join(asText(separator)),
  keys: (dict) => [...asDict(dict).keys()],
  values: (dict) => [...asDict(dict).values()],
  length: (value) => lengthOf(value),
  max: (list) => sorted(list, undefined, true)[0] ?? null,
  min: (list) => sorted(list)[0] ?? null,
  merge: (...dicts) => new Map(dicts.flatMap((dict) => [...asDict(dict)])),
  not_null: (...values) => values.find((value) => value !== null) ?? null,
  reverse: (value) => (typeof value === 'string' ? reversed(value) : asList(value).toReversed()),
  sort: (list) => sorted(list),
  sum,
  to_array: (value) => (Array.isArray(value) ? value : [value]),
  to_number: toNumber,
  to_string: (value) => (typeof value === 'string' ? value : dumpJson(value, { separators: [',', ':'] })),
  type: typeOf,
}

const WITH_REFERENCE: Readonly<Record<string, (list: Value, read: Reference) => Value>> = {
  map: (list, read) => asList(list).map(read),
  sort_by: (list, read) => sorted(list, read),
  min_by: (list, read) => sorted(list, read)[0] ?? null,
  max_by: (list, read) => sorted(list, read, true)[0] ?? null,
}

export function callFunction(name: string, args: readonly (Value | Reference)[]): Value {
  const values = args.filter((argument) => typeof argument !== 'function')
  const [plain, withReference] = [entryOf(FUNCTIONS, name), entryOf(WITH_REFERENCE, name)]
  if (!plain && !withReference) {
    const hint = didYouMean(name, Object.keys({ ...FUNCTIONS, ...WITH_REFERENCE }))
    throw new MusterError(`JMESPath has no function ${name}()`, { hint })
  }
  const read = args[name === 'map' ? 0 : 1]
  if (withReference && typeof read === 'function' && args.length === 2) return withReference(values[0] ?? null, read)
  if (plain && values.length === args.length && args.length > 0 && [0, args.length].includes(plain.length)) {
    return plain(...values)
  }
  throw new MusterError(`these are not the arguments that JMESPath's ${name}() takes`)
}
