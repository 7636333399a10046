import { sh } from '../../../../connection/script.ts'
import { WEEKDAYS } from '../../../../python/strftime.ts'
import type { Collector } from './collector.ts'

export const clock: Collector = {
  subsets: ['date_time'],
  minimal: true,
  probes: () => ({ clock: sh`date '+%s %N %Y %m %d %H %M %S %w %W %z %Z'` }),
  read(seen) {
    const [epoch, nanoseconds = '', year, month, day, hour, minute, second, weekday, week, offset, zone] = seen
      .output('clock')
      .trim()
      .split(' ')
    if (!epoch) return {}
    // BSD's date has no %N.
    const microseconds = /^\d{9}$/.test(nanoseconds) ? nanoseconds.slice(0, 6) : '000000'
    const utc = new Date(Number(epoch) * 1000).toISOString().slice(0, 19)
    const basic = `${year}${month}${day}T${hour}${minute}${second}`
    return {
      date_time: {
        date: `${year}-${month}-${day}`,
        day,
        epoch,
        epoch_int: epoch,
        hour,
        iso8601: `${utc}Z`,
        iso8601_basic: basic + microseconds,
        iso8601_basic_short: basic,
        iso8601_micro: `${utc}.${microseconds}Z`,
        minute,
        month,
        second,
        time: `${hour}:${minute}:${second}`,
        tz: zone,
        tz_dst: zone,
        tz_offset: offset,
        weekday: WEEKDAYS.split(' ')[Number(weekday)],
        weekday_number: weekday,
        weeknumber: week,
        year,
      },
    }
  },
}
