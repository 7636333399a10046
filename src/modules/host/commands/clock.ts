import { strftime } from '../../../core/python/datetime.ts'

const padded = (value: number, width: number) => String(Math.floor(value)).padStart(width, '0')

/** As Python prints a local `datetime`. */
export const timeText = (time: Date): string =>
  `${strftime('%Y-%m-%d %H:%M:%S', time, false)}.${padded(time.getMilliseconds() * 1000, 6)}`

/** As Python prints a `timedelta`. */
export function durationText(milliseconds: number): string {
  const seconds = milliseconds / 1000
  const clock = `${padded(seconds / 3600, 1)}:${padded((seconds / 60) % 60, 2)}:${padded(seconds % 60, 2)}`
  return `${clock}.${padded((milliseconds % 1000) * 1000, 6)}`
}

export const secondsSince = (start: number): number => Math.floor((Date.now() - start) / 1000)
