import { MusterError } from '../../core/errors.ts'
import type { Dict, Value } from '../../core/value.ts'
import { pairsIn, tuple } from '../../python/objects.ts'
import { sortedBy } from '../../python/order.ts'
import { equal, keyIn, repr } from '../../python/text.ts'
import { checkLimit } from '../limits.ts'
import { asInteger, dictOf, entriesOf, flag, itemsOf, put } from '../runtime/convert.ts'
import { bare, type Routines, takes } from '../runtime/routine.ts'

function indexIn(list: readonly Value[], item: Value, from = 0): number {
  const index = list.findIndex(
    (member, place) => place >= (from < 0 ? from + list.length : from) && equal(member, item),
  )
  if (index < 0) throw new MusterError(`${repr(item)} is not in the list`)
  return index
}

/** What a change gives back in Python. */
const none = (_outcome: unknown): null => null

function extend(list: Value[], items: readonly Value[]): null {
  checkLimit('items in a generated list', list.length + items.length)
  for (const item of [...items]) list.push(item)
  return null
}

export const LIST_METHODS: Routines<Value[]> = {
  count: takes('value', (list, item) => list.filter((member) => equal(member, item)).length),
  index: takes('value start?', (list, item, start = 0) => indexIn(list, item, asInteger(start))),
  copy: bare((list) => [...list]),
}

export const LIST_CHANGES: Routines<Value[]> = {
  append: takes('value', (list, item) => extend(list, [item])),
  extend: takes('items', (list, items) => extend(list, itemsOf(items))),
  insert: takes('index value', (list, index, item) => none(list.splice(asInteger(index), 0, item))),
  remove: takes('value', (list, item) => none(list.splice(indexIn(list, item), 1))),
  reverse: bare((list) => none(list.reverse())),
  clear: bare((list) => none(list.splice(0))),
  sort: takes('reverse?', (list, reverse) =>
    extend(
      list,
      sortedBy(list.splice(0), (item) => item, flag(reverse)),
    ),
  ),
  pop: takes('index?', (list, index = -1) => {
    if (list.at(asInteger(index)) === undefined) throw new MusterError('the list has no such item to pop')
    return list.splice(asInteger(index), 1)[0] ?? null
  }),
}

function valueOr(dict: Dict, key: Value, fallback: Value): Value {
  const value = dict.get(keyIn(dict, key))
  return value === undefined ? fallback : value
}

function take(dict: Dict, key: Value, fallback: Value | undefined): Value {
  if (fallback === undefined && !dict.has(keyIn(dict, key))) {
    throw new MusterError(`the dictionary has no ${repr(key)} to pop`)
  }
  const value = valueOr(dict, key, fallback ?? null)
  dict.delete(keyIn(dict, key))
  return value
}

export const DICT_METHODS: Routines<Dict> = {
  keys: bare((dict) => [...dict.keys()]),
  values: bare((dict) => [...dict.values()]),
  items: bare(pairsIn),
  get: takes('key default?', (dict, key, fallback = null) => valueOr(dict, key, fallback)),
  copy: bare((dict) => new Map(dict)),
  fromkeys: takes('keys value?', (_, keys, value = null) => dictOf(itemsOf(keys).map((key) => [key, value]))),
}

export const DICT_CHANGES: Routines<Dict> = {
  update: takes('*sources **named', (dict, sources, named) => {
    for (const [key, value] of [...sources.flatMap(entriesOf), ...named]) put(dict, key, value)
    return null
  }),
  setdefault: takes('key default?', (dict, key, fallback = null) => {
    const value = valueOr(dict, key, fallback)
    put(dict, key, value)
    return value
  }),
  pop: takes('key default?', (dict, key, fallback) => take(dict, key, fallback)),
  popitem: bare((dict) => {
    const last = [...dict.keys()].at(-1) ?? null
    return tuple([last, take(dict, last, undefined)])
  }),
  clear: bare((dict) => none(dict.clear())),
}
