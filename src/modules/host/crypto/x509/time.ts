import { text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { type Element, encode, required, TAG } from './der.ts'

/** A time that may count from the host's clock. */
export type Moment = (now: Date) => Date

const RELATIVE = /^([+-])(?=\d)(?:(\d+)w)?(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s?)?$/i
const SECONDS = [604_800, 86_400, 3600, 60, 1]

/** As in 20300101000000Z. */
export const timeText = (time: Date): string => time.toISOString().replace(/[-:T]|\.\d+/g, '')

function parseAbsolute(text: string): Date | undefined {
  const [, year, month, day, hour, minute, second = '00', zone] =
    /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)?(Z|[+-]\d{4})$/.exec(text) ?? []
  const written = `${year}-${month}-${day}T${hour}:${minute}:${second}`
  const time = new Date(`${written}${zone}`)
  // `Date` takes the 30th of February for a day in March.
  return time.toJSON() && new Date(`${written}Z`).toJSON().startsWith(written) ? time : undefined
}

export function parseMoment(text: string, parameter: string): Moment {
  const invalid = () => {
    const hint = 'Write it as in +365d, -1w2d or 20300101000000Z, up to the year 9999.'
    return new ParameterError(parameter, `the time "${text}" for ${parameter} is invalid`, hint)
  }
  const [, sign, ...counts] = RELATIVE.exec(text) ?? []
  const absolute = parseAbsolute(text)
  if (!sign && !absolute) throw invalid()
  const seconds = SECONDS.reduce((sum, unit, index) => sum + unit * Number(counts[index] ?? 0), 0)
  return (now) => {
    const time = absolute ?? new Date(now.getTime() + (sign === '-' ? -seconds : seconds) * 1000)
    if (!/^\d{4}-/.test(time.toJSON() ?? '')) throw invalid()
    return time
  }
}

export const momentParam = (usual: string) =>
  text().default(usual).describe("From the host's clock, as in `+365d` or `-1w2d`, or in UTC, as in `20300101000000Z`.")

/** RFC 5280 gives the years from 1950 to 2049 two digits. */
export function encodeTime(time: Date): Buffer {
  const short = time.getUTCFullYear() >= 1950 && time.getUTCFullYear() < 2050
  return encode(short ? TAG.utcTime : TAG.generalizedTime, Buffer.from(timeText(time).slice(short ? 2 : 0)))
}

export function decodeTime(element: Element | undefined): Date {
  const text = required(element).body.toString()
  const century = element?.tag !== TAG.utcTime ? '' : text < '50' ? '20' : '19'
  return required(parseAbsolute(century + text))
}
