import { MusterError } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import type { Value } from '../../core/value.ts'
import { interpolate, parseIni } from '../../python/configparser.ts'
import { parseCsv } from '../../python/csv.ts'
import { compileRegex } from '../../python/regex.ts'
import { decodeKeepingBytes } from '../../python/surrogate-escape.ts'
import { decode } from '../runtime/bytes.ts'
import { asText, oneOf, optional } from '../runtime/convert.ts'
import type { Site } from '../runtime/frame.ts'
import { takes } from '../runtime/routine.ts'
import { deriving } from '../runtime/secrecy.ts'
import { requireFile } from '../search.ts'
import { integerOption, type Lookups, switchOption, withTermOptions } from './lookup.ts'

/** Spreadsheets save tables as UTF-16, or with a byte order mark. */
function readTable(name: Value, { scope: { surroundings } }: Site, encoding = 'utf-8'): string {
  const file = requireFile(asText(name), 'files', surroundings)
  const bytes = surroundings.readFile(file)
  return /^utf[-_]?(8([-_]sig)?|16)$/i.test(encoding) ? decodeKeepingBytes(bytes, file) : decode(bytes, encoding)
}

const csvfile = takes(
  'file? col? keycol? delimiter? default? encoding?',
  (
    key: string,
    file = 'ansible.csv',
    column = 1,
    keyColumn = 0,
    delimiter = 'TAB',
    fallback = null,
    encoding,
    { site },
  ): Value[] => {
    const text = readTable(file, site, optional(encoding, asText))
    const rows = parseCsv(text, delimiter === 'TAB' ? '\t' : asText(delimiter))
    const row = rows.find((fields) => fields.at(integerOption(keyColumn)) === key)
    if (!row) return fallback === null ? [] : [fallback]
    const field = row.at(integerOption(column))
    if (field === undefined) {
      throw new MusterError(`the row of "${key}" has no column ${column}`, { hint: 'Columns count from 0.' })
    }
    return deriving([text], () => [field])
  },
)

const ini = takes(
  'file? section? type? re? default? encoding? case_sensitive? allow_no_value? allow_none? interpolation?',
  (
    key: string,
    file = 'ansible.ini',
    name = 'global',
    type = 'ini',
    re,
    fallback = '',
    encoding,
    cased,
    noValue,
    none,
    fills,
    { site },
  ): Value[] => {
    const isProperties = oneOf('type', type, ['ini', 'properties']) === 'properties'
    const options = { caseSensitive: switchOption(cased, false), allowNoValue: switchOption(noValue ?? none, false) }
    const text = readTable(file, site, optional(encoding, asText))
    const sections = parseIni((isProperties ? '[properties]\n' : '') + text, options)
    const section = sections.get(isProperties ? 'properties' : asText(name))
    if (!section) {
      throw new MusterError(`${file} has no section [${name}]`, { hint: didYouMean(asText(name), sections.keys()) })
    }
    const filled = (value: string | null) =>
      deriving([text], () => (value !== null && switchOption(fills, true) ? interpolate(value, section) : value))
    if (switchOption(re, false)) {
      return [...section].filter(([each]) => compileRegex(key).match(each)).map(([, value]) => filled(value))
    }
    const value = section.get(options.caseSensitive ? key : key.toLowerCase())
    return value === null ? [] : [value === undefined ? fallback : filled(value)]
  },
)

export const TABLE_LOOKUPS: Lookups = {
  csvfile: (terms, call) => withTermOptions(csvfile)(terms, call),
  ini: (terms, call) => withTermOptions(ini)(terms, call),
}
