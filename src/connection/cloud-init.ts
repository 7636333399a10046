import { TaskFailure } from '../core/errors.ts'
import type { Emit } from '../core/events.ts'
import { warningEvent } from '../core/events.ts'
import type { Shell } from './connection.ts'
import type { KnownInstance } from './known-instances.ts'
import { LoginFailure } from './link.ts'
import { sh } from './script.ts'

interface Options {
  readonly host: string
  readonly instance: KnownInstance
  readonly emit: Emit
  readonly signal: AbortSignal
  readonly onProgress?: ((message: string) => void) | undefined
}

const LOG = '/var/log/cloud-init-output.log'
const RECORDS = '/var/lib/cloud/data'
const RESULT = `${RECORDS}/result.json`
const LINES_SHOWN = 12

/** Runs at least one command, and waits for cloud-init if it is at work. Rejects with a `LoginFailure` if it still is. */
export async function awaitCloudInit(shell: Shell, options: Options): Promise<void> {
  const { host, instance, emit, signal, onProgress } = options
  const ask = (wait: boolean) => statusOf(shell, wait, signal)
  // Asked first without --wait, which never returns where cloud-init is installed but has not been started.
  let status = await ask(false)
  if (status === 'running') {
    const unfinished = new LoginFailure('cloud-init', 'cloud-init is still running')
    onProgress?.(unfinished.message)
    status = await ask(true).catch((error) => Promise.reject(signal.aborted ? unfinished : error))
    if (status === undefined || status === 'running') throw unfinished
  }
  if (status === 'closed') {
    const hint = 'Give the login user sudo without a password, or wait in a task for what the user data sets up.'
    return emit(warningEvent(`muster cannot see whether cloud-init has finished on ${host}`, hint))
  }
  if (status !== 'error' && status !== 'degraded') return
  const lines = await lastLines(shell, signal)
  const log = lines.length > 0 ? [`${LOG} ends:`, ...lines].join('\n  ') : `See ${LOG} on the instance.`
  const what = `cloud-init ${status === 'error' ? 'ended with an error' : 'did only part of its work'}`
  instance.noteBootTrouble?.(what, host)
  if (status === 'degraded' || !instance.bootMustSucceed) return emit(warningEvent(`${what} on ${host}`, log))
  const hint = `${log}\nUser data runs only once. Mend it and run "up --replace", or terminate the instance and run "up".`
  throw new TaskFailure(`the user data of ${host} failed`, {}, { hint })
}

/**
 * The RHEL family closes /run/cloud-init to the login user, who is then told that nothing has started. Without sudo,
 * the records that cloud-init keeps on the disk have to do.
 */
const askAsAble = (flag: string | false) => sh`if [ ! -d /run/cloud-init ] || [ -x /run/cloud-init ]; then
  cloud-init status ${flag} 2>/dev/null | grep 'status: ' && exit
fi
[ -d /run/cloud-init ] || exit 0
sudo -n cloud-init status ${flag} 2>/dev/null | grep 'status: ' && exit
if [ -r ${RESULT} ]; then grep -q '"errors": \\[\\]' ${RESULT} && echo status: done || echo status: error
elif [ -e ${RECORDS}/status.json ]; then echo status: running
elif [ ! -x /run/cloud-init ]; then echo status: closed
fi`

/** An older cloud-init does not say whether it went on after an error, but its last stage is then still a job. */
const IS_AT_WORK = sh`[ ! -e ${RESULT} ] && systemctl list-jobs --no-legend | grep -q cloud-final`

async function statusOf(shell: Shell, wait: boolean, signal: AbortSignal): Promise<string | undefined> {
  const said = async (flag: string | false) => (await shell.run(askAsAble(flag), { signal })).stdout.toString()
  const status = /status: (\w+)/.exec(await said(wait && '--wait'))?.[1]
  if (status !== 'error') return status
  // That is the status from the first error on, while later stages, the user's script among them, may still run.
  const extended = /^extended_status: (.*)/m.exec(await said('--long'))?.[1]
  const isAtWork = extended?.includes('running') ?? (await shell.run(IS_AT_WORK, { signal })).status === 0
  return isAtWork ? 'running' : status
}

/** Most images close the log to the login user. */
async function lastLines(shell: Shell, signal: AbortSignal): Promise<string[]> {
  const { stdout } = await shell.run(sh`tail -n 100 ${LOG} 2>/dev/null || sudo -n tail -n 100 ${LOG}`, { signal })
  return tellingLines(stdout.toString())
}

/** User data runs in the last stage. Its lines alone, without the times, read the same on hosts that failed alike. */
export function tellingLines(log: string): string[] {
  const stages = log.split(/^Cloud-init v\. .*$/m).filter((stage) => stage.trim())
  const lines = (stages.at(-1) ?? '').split(/[\r\n]+/).filter((line) => line.trim())
  return lines.slice(-LINES_SHOWN).map((line) => line.replace(/^\d{4}-\d\d-\d\d [\d:,]+ - /, ''))
}
