// The commonly used filters of the community.general collection.

import { entryOf } from '../../core/entry-of.ts'
import { MusterError } from '../../core/errors.ts'
import { type Dict, Float, type Value } from '../../core/value.ts'
import { parseIni } from '../../python/configparser.ts'
import { parseCsv } from '../../python/csv.ts'
import { roundFloat } from '../../python/decimal.ts'
import { sortedBy } from '../../python/order.ts'
import { Random } from '../../python/random.ts'
import { compileRegex } from '../../python/regex.ts'
import { keyIn, toText } from '../../python/text.ts'
import { search } from '../query/evaluate.ts'
import { parseQuery } from '../query/tree.ts'
import {
  asDict,
  asInteger,
  asList,
  asReal,
  asText,
  dictOf,
  entriesOf,
  flag,
  itemsOf,
  oneOf,
  optional,
  put,
} from '../runtime/convert.ts'
import { arithmetic } from '../runtime/operators.ts'
import { bare, type Routine, type Routines, takes } from '../runtime/routine.ts'
import { looseVersion } from '../tests/version.ts'
import { difference, flatten, intersection, symmetricDifference, union } from './combinations.ts'
import { keyedBy, memberOf, merger } from './dicts.ts'

function acrossLists(operation: (a: Value[], b: Value[]) => Value[]): Routine {
  return takes('*others flatten?', (first, others, nested) => {
    const lists = [first, ...others].map(asList)
    return (flag(nested) ? lists.flat().map(asList) : lists).reduce(operation)
  })
}

const mergeLists = takes(
  '*others index? recursive? list_merge?',
  (first: Value, others, named, recursive, listMerge) => {
    const index = asText(named ?? others.pop() ?? null)
    const merge = merger(recursive, listMerge)
    const merged = new Map<Value, Dict>()
    for (const item of flatten([first, ...others]).map(asDict)) {
      const key = item.get(index)
      if (key !== undefined) merged.set(key, merge(merged.get(key) ?? new Map(), item))
    }
    return sortedBy(merged, ([key]) => key).map(([, item]) => item)
  },
)

function keyTest(target: Value, how: Value = 'equal'): (key: Value) => boolean {
  const style = oneOf('matching_parameter', how, ['equal', 'starts_with', 'ends_with', 'regex'])
  const targets = (Array.isArray(target) ? target : [target]).map(asText)
  return (key) =>
    targets.some((each) => {
      if (style === 'regex') return compileRegex(each).match(toText(key)) !== undefined
      return style === 'equal' ? key === each : toText(key)[style === 'starts_with' ? 'startsWith' : 'endsWith'](each)
    })
}

function keySelector(keep: boolean): Routine {
  return takes('target matching_parameter?', (value, target, how) => {
    const test = keyTest(target, how)
    return asList(value).map((item) => new Map([...asDict(item)].filter(([key]) => test(key) === keep)))
  })
}

const MILLISECONDS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 }
const UNIT_NAMES =
  /^(?:(ms)(?:ec(?:ond)?)?|(mo)(?:nth)?|(s)(?:ec(?:ond)?)?|(m)(?:in(?:ute)?)?|(h)(?:our)?|(d)(?:ay)?|(w)(?:eek)?|(y)(?:ear)?)s?$/

function convertTime(value: Value, wanted: string, year: Value = 365, month: Value = 30): Value {
  const units = { ...MILLISECONDS, mo: asReal(month) * MILLISECONDS.d, y: asReal(year) * MILLISECONDS.d }
  const sizeOf = (unit: string) => {
    const size = entryOf(units, UNIT_NAMES.exec(unit.replace('milli', 'm'))?.slice(1).join('') ?? '')
    if (size === undefined) {
      throw new MusterError(`"${unit}" is not a unit of time`, { hint: 'Write a span as in "1h 30m".' })
    }
    return size
  }
  const parts = asText(value).match(/\S+/g) ?? []
  const total = parts.reduce((sum, part) => {
    const [, amount = '', unit = part] = /^(-?\d+)(\w+)$/.exec(part) ?? []
    return sum + Number(amount) * sizeOf(unit)
  }, 0)
  return new Float(roundFloat(total / sizeOf(wanted), 12))
}

const toTime = (unit: string) =>
  takes('year? month?', (value: Value, year, month) => convertTime(value, unit, year, month))

function randomMac(prefix: string, seed: Value | undefined): string {
  const given = prefix.toLowerCase().split(':').filter(Boolean)
  if (given.length > 5 || !given.every((pair) => /^[\da-f]{2}$/.test(pair))) {
    throw new MusterError(`"${prefix}" is not the start of a MAC address`, {
      hint: 'Give up to five pairs, as in 52:54:00.',
    })
  }
  const digits = (2n ** 36n + new Random(seed).below(2n ** 40n - 2n ** 36n)).toString(16)
  return prefix.toLowerCase() + digits.slice(0, 2 * (6 - given.length)).replace(/../g, ':$&')
}

export const COMMUNITY_FILTERS: Routines = {
  json_query: takes('expr', (value, query) => search(parseQuery(asText(query)), value)),
  dict: bare((value) => dictOf(entriesOf(value))),
  dict_kv: takes('key', (value, key) => dictOf([[key, value]])),
  groupby_as_dict: takes('attribute', (value, key) => keyedBy(asList(value), (item) => memberOf(item, key), false)),
  counter: bare((value) =>
    itemsOf(value).reduce<Dict>(
      (counts, item) => put(counts, item, asInteger(counts.get(keyIn(counts, item)) ?? 0) + 1),
      new Map(),
    ),
  ),
  accumulate: bare((value) => {
    const totals: Value[] = []
    for (const item of itemsOf(value)) {
      totals.push(totals.length === 0 ? item : arithmetic('+', totals.at(-1) ?? null, item))
    }
    return totals
  }),
  lists_mergeby: mergeLists,
  lists_union: acrossLists((a, b) => union(a, b)),
  lists_intersect: acrossLists((a, b) => intersection(a, b)),
  lists_difference: acrossLists((a, b) => difference(a, b)),
  lists_symmetric_difference: acrossLists((a, b) => symmetricDifference(a, b)),
  keep_keys: keySelector(true),
  remove_keys: keySelector(false),
  replace_keys: takes('target matching_parameter?', (value, target, how) => {
    const renames = asList(target).map((rule) => ({
      test: keyTest(memberOf(rule, 'before'), how),
      after: memberOf(rule, 'after'),
    }))
    const renamed = (key: Value) => renames.find(({ test }) => test(key))?.after ?? key
    return asList(value).map((item) => dictOf(Array.from(asDict(item), ([key, member]) => [renamed(key), member])))
  }),
  version_sort: takes('reverse?', (value, reverse) =>
    sortedBy(itemsOf(value), (item) => looseVersion(asText(item)), flag(reverse)),
  ),
  from_csv: takes(
    'dialect? fieldnames? delimiter? skipinitialspace?',
    (value, dialect = 'excel', names, delimiter, skipSpace) => {
      const usual = oneOf('dialect', dialect, ['excel', 'excel-tab', 'unix']) === 'excel-tab' ? '\t' : ','
      const rows = parseCsv(asText(value).replace(/^\ufeff/, ''), optional(delimiter, asText) ?? usual, flag(skipSpace))
      const header = optional(names, asList) ?? rows.shift() ?? []
      return rows.map((row) => dictOf(header.map((name, column) => [name, row[column] ?? null])))
    },
  ),
  from_ini: bare((value) => new Map(parseIni(asText(value), { caseSensitive: true }))),
  to_ini: bare((value) => {
    const sections = Array.from(asDict(value), ([name, section]) => {
      const lines = Array.from(
        asDict(section),
        ([key, item]) => `${toText(key)} = ${toText(item).replaceAll('\n', '\n\t')}\n`,
      )
      return `[${toText(name)}]\n${lines.join('')}`
    })
    return sections.join('\n')
  }),
  random_mac: takes('seed?', (value, seed) => randomMac(asText(value), seed)),
  unicode_normalize: takes('form?', (value, form = 'NFC') =>
    asText(value).normalize(oneOf('form', form, ['NFC', 'NFD', 'NFKC', 'NFKD'])),
  ),
  to_time_unit: takes('unit? year? month?', (value, unit = 'ms', year, month) =>
    convertTime(value, asText(unit), year, month),
  ),
  to_milliseconds: toTime('ms'),
  to_seconds: toTime('s'),
  to_minutes: toTime('m'),
  to_hours: toTime('h'),
  to_days: toTime('d'),
  to_weeks: toTime('w'),
  to_months: toTime('mo'),
  to_years: toTime('y'),
}
