import { MusterError } from '../core/errors.ts'
import type { Value } from '../core/value.ts'
import { PyObject } from './objects.ts'
import { type Clock, formatClock, offsetText, padded } from './strftime.ts'
import { DAY_MICROSECONDS } from './timedelta.ts'

const FIELD_NAMES = ['year', 'month', 'day', 'hour', 'minute', 'second', 'microsecond']

/** Python's `datetime`, or its `date`. */
export class DateTime extends PyObject implements Clock {
  readonly typeName: 'date' | 'datetime'
  readonly wall: Date
  readonly microsecond: number
  readonly offset: number | undefined

  constructor(typeName: 'date' | 'datetime', wall: Date, microsecond = 0, offset?: number) {
    super()
    const year = wall.getUTCFullYear()
    if (!(year >= 1 && year <= 9999)) throw new MusterError('The date is outside the years 1 to 9999')
    this.typeName = typeName
    this.wall = wall
    this.microsecond = microsecond
    this.offset = offset
  }

  /** From year, month, day and so on down to microsecond; `undefined` if there is no such time. */
  static of(typeName: 'date' | 'datetime', fields: readonly number[], offset?: number): DateTime | undefined {
    const [year = 1, month = 1, day = 1, hour = 0, minute = 0, second = 0, microsecond = 0] = fields
    const wall = new Date(0)
    wall.setUTCFullYear(year, month - 1, day)
    wall.setUTCHours(hour, minute, second)
    if (year < 1 || wall.getUTCFullYear() !== year) return undefined
    const made = new DateTime(typeName, wall, microsecond, offset)
    return made.fields().every((field, index) => field === (fields[index] ?? field)) ? made : undefined
  }

  /** An instant on the UTC or the local clock. */
  static at(instant: Date, zone: 'utc' | 'local', aware: boolean): DateTime {
    const offset = zone === 'utc' ? 0 : -instant.getTimezoneOffset() * 60
    const wall = new Date(instant.getTime() - instant.getUTCMilliseconds() + offset * 1000)
    return new DateTime('datetime', wall, instant.getUTCMilliseconds() * 1000, aware ? offset : undefined)
  }

  override get storable(): boolean {
    return true
  }

  fields(): number[] {
    const { wall } = this
    const date = [wall.getUTCFullYear(), wall.getUTCMonth() + 1, wall.getUTCDate()]
    return [...date, wall.getUTCHours(), wall.getUTCMinutes(), wall.getUTCSeconds(), this.microsecond]
  }

  timestamp(): number {
    const { wall, offset } = this
    const instant = offset === undefined ? Date.parse(wall.toISOString().slice(0, -1)) : wall.getTime() - offset * 1000
    return instant / 1000 + this.microsecond / 1e6
  }

  zoneName(): string {
    if (this.offset === undefined) return ''
    return this.offset === 0 ? 'UTC' : `UTC${offsetText(this.offset, ':')}`
  }

  isoformat(separator = 'T'): string {
    const [date = '', time = ''] = this.wall.toISOString().slice(0, 19).split('T')
    if (this.typeName === 'date') return date
    const fraction = this.microsecond ? `.${padded(this.microsecond, 6)}` : ''
    return date + separator + time + fraction + offsetText(this.offset, ':')
  }

  /** Microseconds from `other` to this; `undefined` unless both are of one kind, with a zone or without. */
  since(other: Value): bigint | undefined {
    if (!(other instanceof DateTime) || other.typeName !== this.typeName) return undefined
    if ((other.offset === undefined) !== (this.offset === undefined)) return undefined
    const milliseconds = this.wall.getTime() - other.wall.getTime() - ((this.offset ?? 0) - (other.offset ?? 0)) * 1000
    return BigInt(milliseconds) * 1000n + BigInt(this.microsecond - other.microsecond)
  }

  plus(microseconds: bigint): DateTime {
    const total = microseconds + BigInt(this.microsecond)
    const unit = this.typeName === 'date' ? DAY_MICROSECONDS : 1_000_000n
    const rest = ((total % unit) + unit) % unit
    const wall = new Date(this.wall.getTime() + Number((total - rest) / 1000n))
    return new DateTime(this.typeName, wall, this.typeName === 'date' ? 0 : Number(rest), this.offset)
  }

  override compare(other: Value): number | undefined {
    const apart = this.since(other)
    return apart === undefined ? undefined : Number(apart)
  }

  override attribute(name: string): Value | undefined {
    return this.fields().slice(0, this.typeName === 'date' ? 3 : 7)[FIELD_NAMES.indexOf(name)]
  }

  override repr(): string {
    const fields = this.fields().slice(0, this.typeName === 'date' ? 3 : 7)
    while (fields.length > 5 && fields.at(-1) === 0) fields.pop()
    const zone = this.offset ? `timezone(datetime.timedelta(seconds=${this.offset}))` : 'timezone.utc'
    return `datetime.${this.typeName}(${fields.join(', ')}${this.offset === undefined ? '' : `, tzinfo=datetime.${zone}`})`
  }

  override toJSON(): string {
    return this.isoformat()
  }

  toString(): string {
    return this.isoformat(' ')
  }
}

const YAML_DATE = /^(\d{4})-(\d\d)-(\d\d)$/
const YAML_TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|[-+]\d\d?(?::\d\d)?))?$/

export const microsecondsOf = (fraction: string): number => Number(fraction.slice(0, 6).padEnd(6, '0'))

/** Seconds east of UTC, from `Z`, `+01`, `+0130` or `+01:30`. */
export function parseOffset(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /^([-+])(\d\d?):?(\d\d)?/.exec(text) ?? []
  const seconds = Number(hours) * 3600 + Number(minutes) * 60
  return sign === '-' ? 0 - seconds : seconds
}

/** A YAML 1.1 date or timestamp. */
export function timestampOf(text: string): DateTime | undefined {
  const date = YAML_DATE.exec(text)
  if (date) return DateTime.of('date', date.slice(1).map(Number))
  const stamp = YAML_TIMESTAMP.exec(text)
  if (!stamp) return undefined
  const fields = [...stamp.slice(1, 7).map(Number), microsecondsOf(stamp[7] ?? '')]
  return DateTime.of('datetime', fields, stamp[8] ? parseOffset(stamp[8]) : undefined)
}

export function strftime(format: string, date: Date, utc: boolean): string {
  const time = DateTime.at(date, utc ? 'utc' : 'local', true)
  const zoneName = () =>
    time.offset === 0 ? 'UTC' : (date.toLocaleTimeString('en-US', { timeZoneName: 'short' }).split(' ').at(-1) ?? '')
  const { wall, microsecond, offset } = time
  return formatClock(format, { wall, microsecond, offset, zoneName, timestamp: () => time.timestamp() })
}
