import { heedNowAndThen } from '../../computing/heed.ts'
import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { tuple } from '../../python/objects.ts'
import { repr } from '../../python/text.ts'
import { checkLimit, deeper } from '../limits.ts'
import { asInteger, asText, flag, identityOf, itemsOf, optional, wrongType } from '../runtime/convert.ts'
import { type Routines, takes } from '../runtime/routine.ts'
import { defined } from '../runtime/undefined.ts'
import { distinct } from './sequences.ts'

type List = readonly Value[]

export const union = (a: List, b: List): Value[] => distinct([...a, ...b])

export function sift(a: List, b: List, keep: 'shared' | 'unshared'): Value[] {
  const others = new Set(b.map(identityOf))
  return a.filter((item) => others.has(identityOf(item)) === (keep === 'shared'))
}

export const intersection = (a: List, b: List): Value[] => distinct(sift(a, b, 'shared'))
export const difference = (a: List, b: List): Value[] => distinct(sift(a, b, 'unshared'))
export const symmetricDifference = (a: List, b: List): Value[] => [...difference(a, b), ...difference(b, a)]

export function flatten(items: List, levels = Number.POSITIVE_INFINITY, skipNulls = true): Value[] {
  heedNowAndThen()
  return items.flatMap((item) => {
    if (skipNulls && (defined(item) === null || item === 'None' || item === 'null')) return []
    return Array.isArray(item) && levels >= 1 ? flatten(item, levels - 1, skipNulls) : [item]
  })
}

export function zip(lists: readonly List[], length: number, filler: Value = null): Value[] {
  return Array.from({ length }, (_, index) =>
    tuple(lists.map((list) => (index < list.length ? (list[index] ?? null) : filler))),
  )
}

export function product(lists: readonly List[]): Value[][] {
  checkLimit(
    'items in a generated list',
    lists.reduce((count, list) => count * list.length, 1),
  )
  const extend = (row: List, item: Value) => {
    heedNowAndThen()
    return [...row, item]
  }
  return lists.reduce<Value[][]>((rows, list) => rows.flatMap((row) => list.map((item) => extend(row, item))), [[]])
}

/** Every way to pick `size` items, in any order or only in the list's own. */
function picks(items: List, size: number, anyOrder: boolean): Value[] {
  if (size < 0) throw new MusterError('the size cannot be negative')
  if (size > items.length) return []
  let count = 1
  for (let taken = 0; taken < size; taken++) count *= (items.length - taken) / (anyOrder ? 1 : taken + 1)
  checkLimit('items in a generated list', count)
  const extend = (chosen: List, rest: List): Value[] => {
    if (chosen.length === size) return [tuple(chosen)]
    if (chosen.length + rest.length < size) return []
    const after = (index: number) =>
      chosen.length + 1 === size ? [] : anyOrder ? rest.toSpliced(index, 1) : rest.slice(index + 1)
    return deeper(() => rest.flatMap((item, index) => extend([...chosen, item], after(index))))
  }
  return extend([], items)
}

/** The list that `owner` holds at `path`. */
export function membersAt(owner: Value, path: readonly Value[], skipMissing: boolean): Value[] {
  let found = owner
  for (const key of path) {
    const inner = found instanceof Map ? found.get(key) : wrongType(`a dictionary that holds ${repr(key)}`, found)
    if (inner === undefined && skipMissing) return []
    if (inner === undefined) {
      throw new MusterError(`an item has no ${repr(key)}`, { hint: 'Set skip_missing to pass over such items.' })
    }
    found = inner
  }
  return Array.isArray(found) ? found : wrongType(`a list under "${path.join('.')}"`, found)
}

const onSets = (operation: (a: List, b: List) => Value[]) =>
  takes('b', (a: Value, b) => operation(itemsOf(a), itemsOf(b)))
const lengths = (lists: readonly List[]) => lists.map((list) => list.length)

export const COMBINATION_FILTERS: Routines = {
  union: onSets(union),
  intersect: onSets(intersection),
  difference: onSets(difference),
  symmetric_difference: onSets(symmetricDifference),
  flatten: takes('levels? skip_nulls?', (value, levels, skipNulls) =>
    flatten(itemsOf(value), optional(levels, asInteger), flag(skipNulls, true)),
  ),
  zip: takes('*others strict?', (value, others, strict) => {
    const lists = [value, ...others].map(itemsOf)
    if (flag(strict) && new Set(lengths(lists)).size > 1) throw new MusterError('the lists differ in length')
    return zip(lists, Math.min(...lengths(lists)))
  }),
  zip_longest: takes('*others fillvalue?', (value, others, filler) => {
    const lists = [value, ...others].map(itemsOf)
    return zip(lists, Math.max(...lengths(lists)), filler)
  }),
  product: takes('*others repeat?', (value, others, repeat = 1) => {
    checkLimit('lists in a product', asInteger(repeat) * (others.length + 1))
    return product(Array.from({ length: asInteger(repeat) }, () => [value, ...others].map(itemsOf)).flat()).map(tuple)
  }),
  permutations: takes('r?', (value, size) =>
    picks(itemsOf(value), optional(size, asInteger) ?? itemsOf(value).length, true),
  ),
  combinations: takes('r', (value, size) => picks(itemsOf(value), asInteger(size), false)),
  subelements: takes('subelements skip_missing?', (value, path, skipMissing) => {
    const owners =
      value instanceof Map ? [...value.values()] : Array.isArray(value) ? value : wrongType('a list', value)
    const keys = Array.isArray(path) ? path : asText(path).split('.')
    return owners.flatMap((owner) => membersAt(owner, keys, flag(skipMissing)).map((member) => tuple([owner, member])))
  }),
}
