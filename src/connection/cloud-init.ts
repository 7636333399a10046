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
const LINES_SHOWN = 12

/** Runs at least one command, and waits for cloud-init if it is at work. Rejects with a `LoginFailure` if it still is. */
export async function awaitCloudInit(shell: Shell, options: Options): Promise<void> {
  const { host, instance, emit, signal, onProgress } = options
  async function ask(wait: boolean): Promise<string | undefined> {
    const { stdout } = await shell.run(sh`cloud-init status ${wait && '--wait'}`, { signal })
    return /status: (\w+)/.exec(stdout.toString())?.[1]
  }
  // Asked first without --wait, which never returns where cloud-init is installed but has not been started.
  let status = await ask(false)
  if (status === 'running') {
    const unfinished = new LoginFailure('cloud-init', 'cloud-init is still running')
    onProgress?.(unfinished.message)
    status = await ask(true).catch((error) => Promise.reject(signal.aborted ? unfinished : error))
    if (status === undefined || status === 'running') throw unfinished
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
