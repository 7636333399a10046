import { heedNowAndThen } from '../../computing/heed.ts'
import { MusterError } from '../../core/errors.ts'
import { type Dict, Float, type Value } from '../../core/value.ts'
import { isInteger, numeric, PyObject, Tuple } from '../../python/objects.ts'
import { characters, keyIn, toText, truthy, typeName } from '../../python/text.ts'
import { Range } from './range.ts'
import { defined } from './undefined.ts'

export function wrongType(wanted: string, value: Value, hint?: string): never {
  throw new MusterError(`expected ${wanted}, but got ${value === null ? 'None' : typeName(value)}`, { hint })
}

export const asText = (value: Value): string =>
  typeof value === 'string' ? value : wrongType('text', value, 'Add "| string" to turn it into text.')

export const asDict = (value: Value): Dict => (value instanceof Map ? value : wrongType('a dictionary', value))

export const asList = (value: Value): Value[] =>
  Array.isArray(value) ? value : value instanceof Range ? value.items() : wrongType('a list', value)

const numberHint = (value: Value) => (typeof value === 'string' ? 'Add "| int" to turn text into a number.' : undefined)

export const asInteger = (value: Value): number =>
  isInteger(value) || typeof value === 'boolean' ? Number(value) : wrongType('an integer', value, numberHint(value))

export const asReal = (value: Value): number =>
  Number(numeric(value) ?? wrongType('a number', value, numberHint(value)))

/** An argument for which None means "not given". */
export const optional = <Result>(value: Value | undefined, convert: (value: Value) => Result): Result | undefined =>
  value === undefined || value === null ? undefined : convert(value)

export const flag = (value: Value | undefined, fallback = false): boolean =>
  value === undefined ? fallback : truthy(value)

export function oneOf<Choice extends string>(name: string, value: Value, choices: readonly Choice[]): Choice {
  const choice = choices.find((each) => each === value)
  if (choice !== undefined) return choice
  throw new MusterError(`${name} cannot be "${toText(value)}"`, { hint: `It is one of: ${choices.join(', ')}.` })
}

export const isIterable = (value: Value): boolean =>
  typeof value === 'string' ||
  Array.isArray(value) ||
  value instanceof Map ||
  value instanceof Range ||
  (value instanceof PyObject && value.items() !== undefined)

/** What a loop over the value sees. The caller must not change the list. */
export function itemsOf(value: Value): Value[] {
  if (Array.isArray(value)) return value
  if (typeof value === 'string') return [...value]
  if (value instanceof Map) return [...value.keys()]
  return (value instanceof PyObject ? value.items() : undefined) ?? wrongType('a list', value)
}

export function lengthOf(value: Value): number {
  if (typeof value === 'string') return characters(value).length
  if (value instanceof Map) return value.size
  return value instanceof Range ? value.length : itemsOf(value).length
}

/** Sets a key as Python does, where a list or a dictionary cannot be one. */
export function put(dict: Dict, key: Value, value: Value): Dict {
  if (key instanceof Map || (Array.isArray(key) && !(key instanceof Tuple))) wrongType('a key such as text', key)
  return dict.set(keyIn(dict, defined(key)), value)
}

export function dictOf(entries: Iterable<readonly [Value, Value]>): Dict {
  const dict: Dict = new Map()
  for (const [key, value] of entries) put(dict, key, value)
  return dict
}

/** The entries of a dictionary, or of a list of pairs. */
export function entriesOf(value: Value): [Value, Value][] {
  if (value instanceof Map) return [...value]
  return itemsOf(value).map((pair) => {
    const [key, item, extra] = itemsOf(pair)
    if (key !== undefined && item !== undefined && extra === undefined) return [key, item]
    throw new MusterError(`expected pairs of a key and a value, but one has ${lengthOf(pair)} items`)
  })
}

/** Text that two values share exactly when Python takes them for equal, so that sets of them are quick. */
export function identityOf(value: Value): string {
  heedNowAndThen()
  if (typeof value === 'string') return JSON.stringify(value)
  if (Array.isArray(value)) return `${typeName(value)}[${value.map(identityOf).join()}]`
  if (value instanceof Map) return `{${Array.from(value, (entry) => entry.map(identityOf).join(':')).sort()}}`
  if (value instanceof Float && Number.isInteger(value.value)) return String(BigInt(value.value))
  return String(numeric(value) ?? `${typeName(value)}(${toText(value)})`)
}

export const listed = (term: Value): Value[] =>
  Array.isArray(term) ? term : term instanceof Range ? term.items() : [term]
