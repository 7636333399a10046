import type { Emit } from '../core/events.ts'
import { warningEvent } from '../core/events.ts'
import type { Shell } from './connection.ts'
import { LoginFailure } from './link.ts'
import { sh } from './script.ts'

interface Options {
  readonly host: string
  readonly emit: Emit
  readonly signal: AbortSignal
  readonly onProgress?: ((message: string) => void) | undefined
}

/** Runs at least one command, and waits for cloud-init if it is at work. Rejects with a `LoginFailure` if it still is. */
export async function awaitCloudInit(shell: Shell, { host, emit, signal, onProgress }: Options): Promise<void> {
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
  if (status !== 'error') return
  const message = `cloud-init ended with an error on ${host}`
  const hint = 'See /var/log/cloud-init-output.log on the instance.'
  emit(warningEvent(message, hint))
}
