import { MusterError } from '../../core/errors.ts'
import type { Dict, Value } from '../../core/value.ts'
import { pairsIn } from '../../python/objects.ts'
import { equal, repr } from '../../python/text.ts'
import { getItem } from '../runtime/access.ts'
import { joinLists, withChanges } from '../runtime/additions.ts'
import { asDict, asList, dictOf, flag, oneOf, put } from '../runtime/convert.ts'
import { bare, type Routines, takes } from '../runtime/routine.ts'
import { flatten, sift } from './combinations.ts'

const LIST_MERGES = {
  replace: (_: Value[], later: Value[]) => later,
  keep: (earlier: Value[]) => earlier,
  append: joinLists,
  prepend: (earlier: Value[], later: Value[]) => joinLists(later, earlier),
  append_rp: (earlier: Value[], later: Value[]) => [...sift(earlier, later, 'unshared'), ...later],
  prepend_rp: (earlier: Value[], later: Value[]) => [...later, ...sift(earlier, later, 'unshared')],
}

/** The merge that `combine`'s two options describe. */
export function merger(
  recursive: Value | undefined,
  listMerge: Value = 'replace',
): (earlier: Dict, later: Dict) => Dict {
  const style = oneOf('list_merge', listMerge, ['replace', 'keep', 'append', 'prepend', 'append_rp', 'prepend_rp'])
  return function merge(earlier, later) {
    // Ansible does not double the lists of a dictionary that is merged with its equal.
    if (style !== 'replace' && equal(earlier, later)) return new Map(later)
    const changes: Dict = new Map()
    for (const [key, value] of later) {
      const held = earlier.get(key)
      if (held instanceof Map && value instanceof Map && flag(recursive)) changes.set(key, merge(held, value))
      else changes.set(key, Array.isArray(held) && Array.isArray(value) ? LIST_MERGES[style](held, value) : value)
    }
    return withChanges(earlier, changes)
  }
}

export function memberOf(item: Value, key: Value): Value {
  const member = asDict(item).get(key)
  if (member !== undefined) return member
  throw new MusterError(`an item has no ${repr(key)}`, {
    hint: `It has: ${[...asDict(item).keys()].map(repr).join(', ')}.`,
  })
}

export function keyedBy(items: readonly Value[], keyOf: (item: Value) => Value, overwrite: boolean): Dict {
  const keyed: Dict = new Map()
  for (const item of items) {
    const { size } = keyed
    if (put(keyed, keyOf(item), item).size === size && !overwrite) {
      throw new MusterError(`two items have the key ${repr(keyOf(item))}`)
    }
  }
  return keyed
}

export const dictToItems = (dict: Dict, keyName: Value = 'key', valueName: Value = 'value'): Value[] =>
  Array.from(dict, ([key, value]) =>
    dictOf([
      [keyName, key],
      [valueName, value],
    ]),
  )

export const DICT_FILTERS: Routines = {
  items: bare((value) => pairsIn(asDict(value))),
  combine: takes('*others recursive? list_merge?', (value, others, recursive, listMerge) => {
    const [first = new Map(), ...rest] = flatten([value, ...others], 1)
    if (rest.length === 0) return first
    return [first, ...rest].map(asDict).reduceRight((later, earlier) => merger(recursive, listMerge)(earlier, later))
  }),
  dict2items: takes('key_name? value_name?', (value, keyName, valueName) =>
    dictToItems(asDict(value), keyName, valueName),
  ),
  items2dict: takes('key_name? value_name?', (value, keyName = 'key', valueName = 'value') =>
    dictOf(asList(value).map((item) => [memberOf(item, keyName), memberOf(item, valueName)])),
  ),
  extract: takes('container morekeys?', (key, container, more = null, { site }) => {
    const keys = [key, ...(Array.isArray(more) ? more : more === null ? [] : [more])]
    return keys.reduce((owner, each) => getItem(owner, each, site), container)
  }),
  rekey_on_member: takes('key duplicates?', (value, key, duplicates = 'error') => {
    const overwrite = oneOf('duplicates', duplicates, ['error', 'overwrite']) === 'overwrite'
    return keyedBy(value instanceof Map ? [...value.values()] : asList(value), (item) => memberOf(item, key), overwrite)
  }),
}
