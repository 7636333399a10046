import { strftime } from '../../../python/datetime.ts'
import { padded } from '../../../python/strftime.ts'

/** As Python prints a local `datetime`. */
export const timeText = (time: Date): string =>
  `${strftime('%F %T', time, false)}.${padded(time.getMilliseconds(), 3)}000`

/** As Python prints a `timedelta`. */
export function durationText(milliseconds: number): string {
  const whole = (unit: number) => Math.floor(milliseconds / unit)
  const clock = `${whole(3_600_000)}:${padded(whole(60_000) % 60)}:${padded(whole(1000) % 60)}`
  return `${clock}.${padded(milliseconds % 1000, 3)}000`
}

export const secondsSince = (start: number): number => Math.floor((Date.now() - start) / 1000)
