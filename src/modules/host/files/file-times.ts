import { lines, type Script, sh, type Word } from '../../../connection/script.ts'
import { type Arguments, text } from '../../params.ts'
import { ParameterError } from '../../read-arguments.ts'
import type { FileStatus } from '../file-status.ts'
import type { Host } from '../host-module.ts'

const FORMAT = '%Y%m%d%H%M.%S'
const TIME = '`now`, `preserve`, or a time in the format below. By default `now` for `touch`, else `preserve`.'
const DIRECTIVES = 'May use `%Y`, `%y`, `%m`, `%d`, `%H`, `%M` and `%S`.'

export const timeParams = {
  modification_time: text().describe(TIME),
  modification_time_format: text().default(FORMAT).describe(DIRECTIVES),
  access_time: text().describe(TIME),
  access_time_format: text().default(FORMAT).describe(DIRECTIVES),
}

/** `stamp` is as `touch -t` takes it, and `seconds` is that moment in the host's time zone. */
type Time = 'now' | 'preserve' | { readonly stamp: string; readonly seconds: number }

export interface Times {
  readonly modified: Time
  readonly accessed: Time
}

function stampOf(time: string, format: string, name: string): string {
  const pattern = format.replace(/%.|[^\w\s]/g, (piece) => {
    if (/^%[YymdHMS]$/.test(piece)) return `(?<${piece[1]}>\\d{${piece === '%Y' ? 4 : '1,2'}})`
    if (piece.length === 1 || piece === '%%') return `\\${piece[0]}`
    throw new ParameterError(`${name}_format`, `muster does not support ${piece} in ${name}_format`, DIRECTIVES)
  })
  const match = new RegExp(`^${pattern}$`).exec(time)
  if (!match) throw new ParameterError(name, `${name} ${time} does not have the format ${format}`)
  const { Y, y, m = '1', d = '1', H = '0', M = '0', S = '0' } = match.groups ?? {}
  const year = Y ?? (y === undefined ? 1900 : Number(y) + (Number(y) < 69 ? 2000 : 1900))
  return `${year}${[m, d, H, M].map((part) => part.padStart(2, '0')).join('')}.${S.padStart(2, '0')}`
}

async function observeTime(host: Host, time: string, format: string, name: string): Promise<Time> {
  if (time === 'now' || time === 'preserve') return time
  const stamp = stampOf(time, format, name)
  const readable = stamp.replace(/(....)(..)(..)(..)(..)\./, '$1-$2-$3 $4:$5:')
  const script = sh`if [ -d /System/Library ]; then /bin/date -j -f ${FORMAT} ${stamp} +%s; else date -d ${readable} +%s; fi`
  return { stamp, seconds: Number(await host.output(script)) }
}

export async function observeTimes(host: Host, args: Arguments<typeof timeParams>, usual: 'now' | 'preserve') {
  const [modified, accessed] = await Promise.all([
    observeTime(host, args.modification_time ?? usual, args.modification_time_format, 'modification_time'),
    observeTime(host, args.access_time ?? usual, args.access_time_format, 'access_time'),
  ])
  return { modified, accessed }
}

const differs = (time: Time, seconds: number) => time === 'now' || (time !== 'preserve' && time.seconds !== seconds)

export const timesDiffer = ({ modified, accessed }: Times, status: FileStatus): boolean =>
  differs(modified, status.modified) || differs(accessed, status.accessed)

export function setTimes(paths: Word, { modified, accessed }: Times): Script {
  // Setting both to now needs only write access; anything else needs ownership.
  if (modified === 'now' && accessed === 'now') return sh`touch -c -- ${paths} || exit`
  const set = (flag: string, time: Time) =>
    time !== 'preserve' && sh`touch -c ${flag} ${time !== 'now' && ['-t', time.stamp]} -- ${paths} || exit`
  return lines([sh`:`, set('-m', modified), set('-a', accessed)])
}
