/** A reading of a wall clock. */
export interface Clock {
  /** Its UTC fields are the clock's, to the second. */
  readonly wall: Date
  readonly microsecond: number
  /** Seconds east of UTC; none for a time without a zone. */
  readonly offset: number | undefined
  zoneName(): string
  timestamp(): number
}

export const MONTHS = 'January February March April May June July August September October November December'
export const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'
const DAY_MS = 86_400_000

export const SHORTHANDS: Readonly<Record<string, string>> = {
  c: '%a %b %e %H:%M:%S %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  r: '%I:%M:%S %p',
  R: '%H:%M',
  T: '%H:%M:%S',
  x: '%m/%d/%y',
  X: '%H:%M:%S',
}

export const padded = (number: number, width = 2): string => String(number).padStart(width, '0')

export function offsetText(offset: number | undefined, separator: string): string {
  if (offset === undefined) return ''
  const minutes = Math.floor(Math.abs(offset) / 60)
  return `${offset < 0 ? '-' : '+'}${padded(Math.floor(minutes / 60))}${separator}${padded(minutes % 60)}`
}

const dayOfYear = (wall: Date): number => Math.round((wall.getTime() - new Date(wall).setUTCMonth(0, 1)) / DAY_MS)

export function isoCalendar(wall: Date): [year: number, week: number, weekday: number] {
  const weekday = wall.getUTCDay() || 7
  const thursday = new Date(wall.getTime() + (4 - weekday) * DAY_MS)
  return [thursday.getUTCFullYear(), Math.floor(dayOfYear(thursday) / 7) + 1, weekday]
}

type Field = string | readonly [number: number, width: number, fill?: ' ']

const monthName = (wall: Date) => MONTHS.split(' ')[wall.getUTCMonth()] ?? ''
const dayName = (wall: Date) => WEEKDAYS.split(' ')[wall.getUTCDay()] ?? ''
const weekFrom = (wall: Date, first: number) =>
  Math.floor((dayOfYear(wall) + 7 - ((wall.getUTCDay() + 7 - first) % 7)) / 7)

const FIELDS: Readonly<Record<string, (clock: Clock) => Field>> = {
  a: ({ wall }) => dayName(wall).slice(0, 3),
  A: ({ wall }) => dayName(wall),
  b: ({ wall }) => monthName(wall).slice(0, 3),
  h: ({ wall }) => monthName(wall).slice(0, 3),
  B: ({ wall }) => monthName(wall),
  C: ({ wall }) => [Math.floor(wall.getUTCFullYear() / 100), 2],
  d: ({ wall }) => [wall.getUTCDate(), 2],
  e: ({ wall }) => [wall.getUTCDate(), 2, ' '],
  f: ({ microsecond }) => [microsecond, 6],
  g: ({ wall }) => [isoCalendar(wall)[0] % 100, 2],
  G: ({ wall }) => [isoCalendar(wall)[0], 1],
  H: ({ wall }) => [wall.getUTCHours(), 2],
  I: ({ wall }) => [wall.getUTCHours() % 12 || 12, 2],
  j: ({ wall }) => [dayOfYear(wall) + 1, 3],
  k: ({ wall }) => [wall.getUTCHours(), 2, ' '],
  l: ({ wall }) => [wall.getUTCHours() % 12 || 12, 2, ' '],
  m: ({ wall }) => [wall.getUTCMonth() + 1, 2],
  M: ({ wall }) => [wall.getUTCMinutes(), 2],
  n: () => '\n',
  p: ({ wall }) => (wall.getUTCHours() < 12 ? 'AM' : 'PM'),
  P: ({ wall }) => (wall.getUTCHours() < 12 ? 'am' : 'pm'),
  s: (clock) => [Math.floor(clock.timestamp()), 1],
  S: ({ wall }) => [wall.getUTCSeconds(), 2],
  t: () => '\t',
  u: ({ wall }) => [wall.getUTCDay() || 7, 1],
  U: ({ wall }) => [weekFrom(wall, 0), 2],
  V: ({ wall }) => [isoCalendar(wall)[1], 2],
  w: ({ wall }) => [wall.getUTCDay(), 1],
  W: ({ wall }) => [weekFrom(wall, 1), 2],
  y: ({ wall }) => [wall.getUTCFullYear() % 100, 2],
  Y: ({ wall }) => [wall.getUTCFullYear(), 1],
  z: ({ offset }) => offsetText(offset, ''),
  ':z': ({ offset }) => offsetText(offset, ':'),
  Z: (clock) => clock.zoneName(),
  '%': () => '%',
}

/** `strftime` in the C locale, with GNU's padding flags. */
export function formatClock(format: string, clock: Clock): string {
  return format.replace(/%([-_0^]?)(:z|.)/g, (whole, flag: string, letter: string) => {
    const shorthand = SHORTHANDS[letter]
    const field = shorthand ? formatClock(shorthand, clock) : (FIELDS[letter]?.(clock) ?? whole)
    if (typeof field === 'string') return flag === '^' ? field.toUpperCase() : field
    const [number, width, fill = '0'] = field
    return String(number).padStart(flag === '-' ? 0 : width, flag === '_' ? ' ' : flag === '0' ? '0' : fill)
  })
}
