import { MusterError } from '../../core/errors.ts'
import { Float, type Value } from '../../core/value.ts'
import { integer, isInteger, pairsIn } from '../../python/objects.ts'
import { compare, sortedBy } from '../../python/order.ts'
import { Random } from '../../python/random.ts'
import { reversed } from '../../python/str.ts'
import { equal, toText, truthy, typeName } from '../../python/text.ts'
import { checkLimit } from '../limits.ts'
import { joinTexts } from '../methods/text.ts'
import { Group, getItem } from '../runtime/access.ts'
import {
  asDict,
  asInteger,
  asReal,
  asText,
  flag,
  identityOf,
  isIterable,
  itemsOf,
  lengthOf,
  oneOf,
} from '../runtime/convert.ts'
import type { Site } from '../runtime/frame.ts'
import { applyNamed, type RoutineKind } from '../runtime/library.ts'
import { arithmetic } from '../runtime/operators.ts'
import { Range } from '../runtime/range.ts'
import { bare, type Call, type Routine, type Routines, takes } from '../runtime/routine.ts'
import { deriving } from '../runtime/secrecy.ts'
import { defined, isUndefined, Undefined } from '../runtime/undefined.ts'

type Getter = (item: Value) => Value

/** Reads a path such as `tags.Name` or `instances.0`. No path gives the item itself. */
function getter(path: Value | undefined, site: Site, fallback: Value = null): Getter {
  if (path === undefined || path === null) return (item) => item
  const steps =
    typeof path === 'string' ? path.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) : step)) : [path]
  return (item) => {
    const found = steps.reduce<Value>((owner, step) => getItem(owner, step, site), item)
    return fallback !== null && isUndefined(found) ? fallback : found
  }
}

function folding(read: Getter, caseSensitive: Value | undefined): Getter {
  if (flag(caseSensitive)) return read
  return (item) => {
    const key = read(item)
    return typeof key === 'string' ? key.toLowerCase() : key
  }
}

export function distinct(items: readonly Value[], keyOf: Getter = (item) => item): Value[] {
  const seen = new Set<string>()
  return items.filter((item) => seen.size < seen.add(identityOf(keyOf(item))).size)
}

const nothingIn = (site: Site, what: string) =>
  new Undefined({ site, missing: what, message: `an empty list has no ${what} item` })

function end(index: 0 | -1): Routine {
  return bare((value, { name, site }) => {
    const item = (value instanceof Range ? value : itemsOf(value)).at(index)
    return item === undefined ? nothingIn(site, name) : item
  })
}

function extreme(sign: 1 | -1): Routine {
  return takes('case_sensitive? attribute?', (value, caseSensitive, attribute, { name, site }) => {
    const keyOf = folding(getter(attribute, site), caseSensitive)
    const items = itemsOf(value)
    if (items.length === 0) return nothingIn(site, name)
    return items.reduce((best, item) => (sign * compare(keyOf(item), keyOf(best)) > 0 ? item : best))
  })
}

/** The filter or test that the first argument names, given the other arguments. */
function named(kind: RoutineKind, { args: [name = null, ...args], kwargs, site }: Call): Getter {
  const call = { name: asText(name), args, kwargs, site }
  return (item) => applyNamed(kind, item, call)
}

const mapAttribute = takes('attribute default?', (items: Value[], attribute, fallback, { site }) =>
  items.map(getter(attribute, site, fallback)),
)

function selector(keep: boolean, byAttribute: boolean): Routine {
  return (value, call) => {
    if (!truthy(value)) return []
    if (byAttribute && call.args.length === 0) throw new MusterError(`${call.name} needs the name of an attribute`)
    const read = getter(byAttribute ? call.args[0] : null, call.site)
    const args = call.args.slice(byAttribute ? 1 : 0)
    const test: Getter = args.length > 0 ? named('test', { ...call, args }) : (item) => item
    return itemsOf(value).filter((item) => truthy(test(read(item))) === keep)
  }
}

function sum(terms: readonly Value[]): Value {
  if (terms.every((term) => typeName(term) === 'list')) return terms.flat()
  const plain = terms.reduce((total, term) => arithmetic('+', total, term))
  if (!(plain instanceof Float) || !Number.isFinite(plain.value)) return plain
  // Python makes up for the rounding of each addition, so that ten times 0.1 is 1.0.
  let [total, lost] = [0, 0]
  for (const term of terms.map(asReal)) {
    const [larger, smaller] = Math.abs(total) >= Math.abs(term) ? [total, term] : [term, total]
    total += term
    lost += larger - total + smaller
  }
  return new Float(total + lost)
}

function positive(value: Value): number {
  const count = asInteger(value)
  checkLimit('items in a generated list', count)
  if (count > 0) return count
  throw new MusterError('the count must be at least 1')
}

function randomInteger(stop: bigint, start: bigint, step: bigint, random: Random): Value {
  const count = (stop - start + step - (step > 0n ? 1n : -1n)) / step
  if (count <= 0n) throw new MusterError(`there is no number from ${start} up to ${stop}`)
  return integer(start + step * random.below(count))
}

export const SEQUENCE_FILTERS: Routines = {
  length: bare(lengthOf),
  count: bare(lengthOf),
  list: bare((value) => itemsOf(value).map(defined)),
  first: end(0),
  last: end(-1),
  min: extreme(-1),
  max: extreme(1),
  reverse: bare((value) => (typeof value === 'string' ? reversed(value) : itemsOf(value).toReversed())),
  join: takes('d? attribute?', (value, separator = '', attribute, { site }) => {
    const items = itemsOf(value).map(getter(attribute, site))
    return deriving([items, separator], () => joinTexts(items.map(toText), toText(separator)))
  }),
  sum: takes('attribute? start?', (value, attribute, start = 0, { site }) => {
    if (typeof start === 'string') throw new MusterError('sum does not add text', { hint: 'Use "| join".' })
    const terms = [start, ...itemsOf(value).map(getter(attribute, site))]
    return Array.isArray(start) ? sum(terms) : deriving(terms, () => sum(terms))
  }),
  sort: takes('reverse? case_sensitive? attribute?', (value, reverse, caseSensitive, attribute, { site }) => {
    const paths = typeof attribute === 'string' ? attribute.split(',') : [attribute]
    const readers = paths.map((path) => folding(getter(path, site), caseSensitive))
    return sortedBy(itemsOf(value), (item) => readers.map((read) => read(item)), flag(reverse))
  }),
  dictsort: takes('case_sensitive? by? reverse?', (value, caseSensitive, by = 'key', reverse, { site }) => {
    const keyOf = folding(getter(oneOf('by', by, ['key', 'value']) === 'key' ? 0 : 1, site), caseSensitive)
    return sortedBy(pairsIn(asDict(value)), keyOf, flag(reverse))
  }),
  unique: takes('case_sensitive? attribute?', (value, caseSensitive, attribute, { site }) =>
    distinct(itemsOf(value), folding(getter(attribute, site), caseSensitive)),
  ),
  groupby: takes('attribute default? case_sensitive?', (value, attribute, fallback, caseSensitive, { site }) => {
    const read = getter(attribute, site, fallback)
    const keyOf = folding(read, caseSensitive)
    const groups: { key: Value; first: Value; members: Value[] }[] = []
    for (const item of sortedBy(itemsOf(value), keyOf)) {
      const last = groups.at(-1)
      if (last && equal(last.key, keyOf(item))) last.members.push(item)
      else groups.push({ key: keyOf(item), first: item, members: [item] })
    }
    return groups.map(({ first, members }) => Group.of(read(first), members))
  }),
  batch: takes('linecount fill_with?', (value, count, filler = null) => {
    const [items, size] = [itemsOf(value), positive(count)]
    return new Range(0, items.length, size).items().map((start) => {
      const batch = items.slice(start, start + size)
      return filler === null ? batch : batch.concat(Array(size - batch.length).fill(filler))
    })
  }),
  slice: takes('slices fill_with?', (value, slices, filler = null) => {
    const [items, count] = [itemsOf(value), positive(slices)]
    const [least, longer] = [Math.floor(items.length / count), items.length % count]
    const startOf = (index: number) => index * least + Math.min(index, longer)
    return Array.from({ length: count }, (_, index) => {
      const column = items.slice(startOf(index), startOf(index + 1))
      return filler !== null && index >= longer ? [...column, filler] : column
    })
  }),
  map(value, call) {
    if (!truthy(value)) return []
    return call.args.length > 0 ? itemsOf(value).map(named('filter', call)) : mapAttribute(itemsOf(value), call)
  },
  select: selector(true, false),
  reject: selector(false, false),
  selectattr: selector(true, true),
  rejectattr: selector(false, true),
  random: takes('start? step? seed?', (value, start, step, seed) => {
    const random = new Random(seed)
    if (isInteger(value)) {
      return randomInteger(BigInt(value), BigInt(asInteger(start || 0)), BigInt(asInteger(step || 1)), random)
    }
    if (flag(start) || flag(step)) throw new MusterError('start and step go only with a number')
    return random.choice<Value>(value instanceof Range ? value : itemsOf(value))
  }),
  shuffle: takes('seed?', (value, seed) => (isIterable(value) ? new Random(seed).shuffled(itemsOf(value)) : value)),
}
