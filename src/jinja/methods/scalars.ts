import { MusterError } from '../../core/errors.ts'
import { Float, type Value } from '../../core/value.ts'
import { DateTime, timestampOf } from '../../python/datetime.ts'
import { tuple } from '../../python/objects.ts'
import { formatClock, isoCalendar } from '../../python/strftime.ts'
import { strptime } from '../../python/strptime.ts'
import type { TimeDelta } from '../../python/timedelta.ts'
import { type Bytes, decode } from '../runtime/bytes.ts'
import { asInteger, asReal, asText, oneOf, optional, wrongType } from '../runtime/convert.ts'
import { bare, type Routines, takes } from '../runtime/routine.ts'

export const INTEGER_METHODS: Routines<bigint> = {
  bit_length: bare((value) => (value === 0n ? 0 : value.toString(2).replace('-', '').length)),
  bit_count: bare((value) => value.toString(2).replace(/[-0]/g, '').length),
}

export const FLOAT_METHODS: Routines<Float> = {
  is_integer: bare(({ value }) => Number.isInteger(value)),
}

export const BYTES_METHODS: Routines<Bytes> = {
  decode: takes('encoding?', ({ bytes }, encoding) => decode(bytes, optional(encoding, asText))),
  hex: bare(({ bytes }) => bytes.toString('hex')),
}

export const TIMEDELTA_METHODS: Routines<TimeDelta> = {
  total_seconds: bare((span) => span.totalSeconds()),
}

function real(date: DateTime | undefined): DateTime {
  if (date) return date
  throw new MusterError('there is no such date or time')
}

const ISO_LENGTHS = { hours: 13, minutes: 16, seconds: 19, milliseconds: 23, microseconds: 26 }

function isoformat(date: DateTime, separator: Value = 'T', timespec: Value = 'auto'): string {
  const unit = oneOf('timespec', timespec, ['auto', 'hours', 'minutes', 'seconds', 'milliseconds', 'microseconds'])
  if (unit === 'auto') return date.isoformat(asText(separator))
  return formatClock(`%F${asText(separator)}%T.%f`, date).slice(0, ISO_LENGTHS[unit]) + formatClock('%:z', date)
}

const fromTimestamp = (zone: 'utc' | 'local') =>
  takes('timestamp', (_: DateTime, seconds) => DateTime.at(new Date(asReal(seconds) * 1000), zone, false))

export const DATE_METHODS: Routines<DateTime> = {
  strftime: takes('format', (date, format) => formatClock(asText(format), date)),
  strptime: takes('text format', (_, text, format) => strptime(asText(text), asText(format))),
  isoformat: takes('sep? timespec?', (date, separator, timespec) => isoformat(date, separator, timespec)),
  fromisoformat: takes('text', (_, text) => real(timestampOf(asText(text).replace(/^[\d-]{10}$/, '$& 00:00:00')))),
  fromtimestamp: fromTimestamp('local'),
  utcfromtimestamp: fromTimestamp('utc'),
  timestamp: bare((date) => new Float(date.timestamp())),
  ctime: bare((date) => formatClock('%c', date)),
  date: bare((date) => real(DateTime.of('date', date.fields().slice(0, 3)))),
  time: bare((date) => formatClock(date.microsecond ? '%T.%f' : '%T', date)),
  weekday: bare(({ wall }) => isoCalendar(wall)[2] - 1),
  isoweekday: bare(({ wall }) => isoCalendar(wall)[2]),
  isocalendar: bare(({ wall }) => tuple(isoCalendar(wall))),
  toordinal: bare(({ wall }) => Math.floor(wall.getTime() / 86_400_000) + 719_163),
  tzname: bare((date) => date.zoneName() || null),
  astimezone: bare((date) => DateTime.at(new Date(date.timestamp() * 1000), 'local', true)),
  replace: takes('year? month? day? hour? minute? second? microsecond? tzinfo?', (date, ...given) => {
    const [year, month, day, hour, minute, second, microsecond, zone] = given
    if (zone !== undefined && zone !== null) wrongType('none for tzinfo', zone)
    const changes = [year, month, day, hour, minute, second, microsecond]
    const fields = date.fields().map((field, index) => optional(changes[index], asInteger) ?? field)
    return real(DateTime.of(date.typeName, fields, zone === null ? undefined : date.offset))
  }),
}
