import { Float, type Value } from '../../../../core/value.ts'
import { dumpJson, parseJson } from '../../../../python/json.ts'
import { integer, isInteger } from '../../../../python/objects.ts'
import { toText } from '../../../../python/text.ts'
import { TimeDelta } from '../../../../python/timedelta.ts'
import { isoTime } from '../times.ts'
import { sql } from './sql.ts'

const textOf = (value: Value): string =>
  Array.isArray(value) ? `{${value.map(arrayItem).join(',')}}` : value instanceof Map ? dumpJson(value) : toText(value)

function arrayItem(value: Value): string {
  if (value === null) return 'NULL'
  return Array.isArray(value) || isInteger(value) ? textOf(value) : `"${textOf(value).replace(/["\\]/g, '\\$&')}"`
}

/** A query's argument as SQL. A list is an array, and a dictionary is JSON. */
export function spellValue(value: Value): string {
  if (value === null) return 'NULL'
  if (typeof value === 'boolean') return String(value)
  // The spaces keep a minus sign from joining another into a comment, and an E from joining a word.
  if (isInteger(value) || (value instanceof Float && Number.isFinite(value.value)))
    return toText(value).replace(/^-/, ' -')
  return sql`${textOf(value)}`.text.replace(/^E/, ' E')
}

const INTERVAL = /^(?:(\S+) years? ?)?(?:(\S+) mons? ?)?(?:(\S+) days? ?)?(?:([-+])?(\d+):(\d+):([\d.]+))?$/

function intervalText(text: string): string {
  const match = INTERVAL.exec(text)
  if (!match) return text
  const [years = 0, months = 0, days = 0, , hours = 0, minutes = 0, seconds = 0] = match
    .slice(1)
    .map((part) => Number(part ?? 0))
  const time = (match[4] === '-' ? -1 : 1) * Math.round((hours * 3600 + minutes * 60 + seconds) * 1e6)
  return new TimeDelta(BigInt(years * 365 + months * 30 + days) * 86_400_000_000n + BigInt(time)).toString()
}

const READERS: readonly (readonly [RegExp, (text: string) => Value])[] = [
  [/^(smallint|integer|bigint|oid)$/, (text) => integer(BigInt(text))],
  [/^(numeric|real|double precision)\b/, (text) => new Float(Number(text))],
  [/^boolean$/, (text) => text === 't'],
  [/^jsonb?$/, parseJson],
  [/^time(stamp)?\b/, isoTime],
  [/^interval\b/, intervalText],
]

function readArray(text: string, read: (text: string) => Value): Value {
  const item = (token: string) =>
    JSON.stringify(token.startsWith('"') ? token.slice(1, -1).replace(/\\(.)/gs, '$1') : token)
  const marks: Readonly<Record<string, string>> = { '{': '[', '}': ']', NULL: 'null' }
  const json = text
    .replace(/^\[[^=]*=/, '')
    .replace(
      /[{}]|"(?:[^"\\]|\\.)*"|[^{},]+/gs,
      (token) => (Object.hasOwn(marks, token) && marks[token]) || item(token),
    )
  const typed = (value: Value): Value =>
    Array.isArray(value) ? value.map(typed) : typeof value === 'string' ? read(value) : value
  return typed(JSON.parse(json))
}

/** What psql printed for a column of this type, as the value that a playbook gets. */
export function readValue(text: string, type: string): Value {
  // Boxes alone are not set apart by commas.
  if (type.endsWith('[]') && type !== 'box[]') return readArray(text, (item) => readValue(item, type.slice(0, -2)))
  const [, read] = READERS.find(([types]) => types.test(type)) ?? []
  return read ? read(text) : text
}
