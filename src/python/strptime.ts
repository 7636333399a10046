import { matchesOf } from '../computing/matching.ts'
import { MusterError } from '../core/errors.ts'
import { DateTime, microsecondsOf, parseOffset } from './datetime.ts'
import { MONTHS, SHORTHANDS, WEEKDAYS } from './strftime.ts'
import { DAY_MICROSECONDS } from './timedelta.ts'

const names = (list: string, length?: number) =>
  list.replace(/\w+ ?/g, (name) => `${name.trim().slice(0, length)}|`).slice(0, -1)

function patternOf(letter: string): string | undefined {
  const patterns: Readonly<Record<string, string>> = {
    Y: '\\d{4}',
    y: '\\d\\d',
    m: '1[0-2]|0?[1-9]',
    d: '3[01]|[12]\\d|[0 ]?[1-9]',
    j: '\\d{1,3}',
    H: '2[0-3]|[01]?\\d',
    I: '1[0-2]|0?[1-9]',
    M: '[0-5]?\\d',
    S: '[0-5]?\\d',
    f: '\\d{1,6}',
    w: '[0-6]',
    u: '[1-7]',
    p: 'AM|PM',
    z: 'Z|[-+]\\d\\d:?[0-5]\\d',
    Z: 'UTC|GMT',
    a: names(WEEKDAYS, 3),
    A: names(WEEKDAYS),
    b: names(MONTHS, 3),
    B: names(MONTHS),
  }
  return patterns[letter]
}

function readFields(text: string, format: string): Map<string, string> | undefined {
  const letters: string[] = []
  const spelled = format.replace(/%(.)/g, (whole, letter: string) => SHORTHANDS[letter]?.replace('%e', '%d') ?? whole)
  const source = spelled.replace(/%(.?)|\s+|\W/gs, (whole, letter?: string) => {
    if (letter === undefined) return whole.trim() === '' ? '\\s+' : `\\${whole}`
    if (letter === '%') return letter
    const pattern = patternOf(letter)
    if (!pattern) throw new MusterError(`${whole} cannot be used to read a date`)
    letters.push(letter)
    return `(${pattern})`
  })
  const [found] = matchesOf(new RegExp(`^${source}$`, 'i'), text, 1)
  return found ? new Map(letters.map((letter, index) => [letter, found[index + 1]?.toLowerCase() ?? ''])) : undefined
}

function assemble(fields: ReadonlyMap<string, string>): DateTime | undefined {
  const number = (letter: string) => (fields.has(letter) ? Number(fields.get(letter)) : undefined)
  const [shortYear, dayOfYear, zone] = [number('y'), number('j'), fields.get('z')]
  const year = number('Y') ?? (shortYear === undefined ? 1900 : shortYear + (shortYear < 69 ? 2000 : 1900))
  const monthName = fields.get('B') ?? fields.get('b') ?? 'jan'
  const month = number('m') ?? MONTHS.split(' ').findIndex((name) => name.toLowerCase().startsWith(monthName)) + 1
  const hour = number('H') ?? ((number('I') ?? 0) % 12) + (fields.has('I') && fields.get('p') === 'pm' ? 12 : 0)
  const date = dayOfYear ? [year, 1, 1] : [year, month, number('d') ?? 1]
  const time = [hour, number('M') ?? 0, number('S') ?? 0, microsecondsOf(fields.get('f') ?? '')]
  const made = DateTime.of('datetime', [...date, ...time], zone ? parseOffset(zone) : undefined)
  return dayOfYear ? made?.plus(BigInt(dayOfYear - 1) * DAY_MICROSECONDS) : made
}

/** Python's `datetime.strptime`. */
export function strptime(text: string, format: string): DateTime {
  const fields = readFields(text, format)
  const parsed = fields && assemble(fields)
  if (parsed) return parsed
  throw new MusterError(`"${text}" is not a date in the format "${format}"`)
}
