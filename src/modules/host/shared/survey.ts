import { randomBytes } from 'node:crypto'
import type { RunOptions } from '../../../connection/connection.ts'
import { lines, NO_SUCH_PROGRAM, type Script, sh } from '../../../connection/script.ts'
import { failureOf, type Host } from '../../sdk/host.ts'

export interface Answer {
  readonly ok: boolean
  readonly status: number
  /** The question's stdout. */
  readonly text: string
}

/** The same in each survey, so that one which was taken ahead is known again. */
const marker = randomBytes(8).toString('hex')

const UNASKED: Answer = { ok: false, status: NO_SUCH_PROGRAM, text: '' }

/** A login that is not root's often lacks the folders of the system's own programs. */
export const SYSTEM_PATH = sh`LOGIN_PATH=$PATH PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin`

/** For programs whose messages are read. */
export const PLAIN_LANGUAGE = sh`export LC_ALL=C LANGUAGE=`

/** Succeeds if the host has the program. */
export const has = (program: string): Script => sh`command -v ${program} >/dev/null`

/**
 * Asks a host several questions in one round trip. They run in order in one shell, so a later one sees an earlier
 * one's variables, and one that calls `exit` fails the task with what it wrote to stderr.
 */
export async function survey<K extends string>(
  host: Host,
  questions: Readonly<Record<K, Script | false | undefined>>,
  options?: RunOptions,
): Promise<Record<K, Answer>> {
  const names = Object.keys(questions) as K[]
  const asked = names.filter((name) => questions[name])
  const script = lines([SYSTEM_PATH, ...asked.flatMap((name) => [questions[name], sh`printf '%s%d:' ${marker} $?`])])
  const completed = await host.run(script, options)
  const parts = completed.stdout.toString().split(new RegExp(`${marker}(\\d+):`))
  if (parts.length <= asked.length * 2) throw failureOf({ ...completed, stdout: Buffer.from(parts.at(-1) ?? '') })
  const answerTo = (name: K): Answer => {
    const index = asked.indexOf(name) * 2
    const status = Number(parts[index + 1])
    return index < 0 ? UNASKED : { ok: status === 0, status, text: parts[index] ?? '' }
  }
  return Object.fromEntries(names.map((name) => [name, answerTo(name)])) as Record<K, Answer>
}

/** A question that fails the task unless the host has the program. */
export function needs(program: string, advice = 'Install it in an earlier task.'): Script {
  return sh`${has(program)} || { echo ${`${program} is not on this host. ${advice}`} >&2; exit 1; }`
}
