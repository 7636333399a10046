import { heedNowAndThen } from '../computing/heed.ts'
import { MusterError } from '../core/errors.ts'
import type { Value } from '../core/value.ts'
import { numeric, PyObject, Tuple } from './objects.ts'
import { compareText, equal, typeName } from './text.ts'

/** Python's ordering: negative, zero or positive, and NaN where a float is. Unlike types have none. */
export function compare(a: Value, b: Value): number {
  heedNowAndThen()
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b)
  const [x, y] = [numeric(a), numeric(b)]
  if (x !== undefined && y !== undefined) return x < y ? -1 : x > y ? 1 : x >= y ? 0 : Number.NaN
  if (Array.isArray(a) && Array.isArray(b) && a instanceof Tuple === b instanceof Tuple) {
    for (const [index, item] of a.entries()) {
      const other = b[index]
      if (other !== undefined && !equal(item, other)) return compare(item, other)
    }
    return a.length - b.length
  }
  const forward = a instanceof PyObject ? a.compare(b) : undefined
  if (forward !== undefined) return forward
  const backward = b instanceof PyObject ? b.compare(a) : undefined
  if (backward !== undefined) return -backward
  const textAndNumber = (typeof a === 'string' && y !== undefined) || (typeof b === 'string' && x !== undefined)
  throw new MusterError(`${typeName(a)} and ${typeName(b)} cannot be put in order`, {
    hint: textAndNumber ? 'Turn the text into a number first, with "| int" or "| float".' : undefined,
  })
}

/** A stable sort that works out each key once. */
export function sortedBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => Value, reverse = false): Item[] {
  return Array.from(items, (item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => (reverse ? compare(b.key, a.key) : compare(a.key, b.key)))
    .map(({ item }) => item)
}
