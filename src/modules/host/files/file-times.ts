import { lines, type Script, sh, type Word } from '../../../connection/script.ts'
import { messageOf } from '../../../core/errors.ts'
import { formatClock } from '../../../python/strftime.ts'
import { strptime } from '../../../python/strptime.ts'
import type { Host } from '../../sdk/host.ts'
import { type Arguments, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import type { FileStatus } from '../shared/file-status.ts'

const FORMAT = '%Y%m%d%H%M.%S'
const TIME = '`now`, `preserve`, or a time in the format below. By default `now` for `touch`, else `preserve`.'
const DIRECTIVES = "As Python's `strptime` reads it."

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
  try {
    return formatClock(FORMAT, strptime(time, format))
  } catch (error) {
    throw new ParameterError(name, `${name}: ${messageOf(error)}`)
  }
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
