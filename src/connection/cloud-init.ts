import type { Emit } from '../core/events.ts'
import type { Shell } from './connection.ts'
import { LoginFailure } from './link.ts'
import { sh } from './script.ts'

/** Runs one command, and rejects for as long as cloud-init is still at work. */
export async function requireCloudInitOver(
  shell: Shell,
  { host, emit, signal }: { host: string; emit: Emit; signal: AbortSignal },
): Promise<void> {
  // Without `--wait`, so that the caller can show progress and keep to its own deadline.
  const { stdout } = await shell.run(sh`cloud-init status`, { signal })
  const status = /^status: (.*)$/m.exec(stdout.toString())?.[1] ?? 'absent'
  if (/running|not (run|started)/.test(status)) throw new LoginFailure('cloud-init', 'cloud-init is still running')
  if (!status.startsWith('error')) return
  const hint = 'See /var/log/cloud-init-output.log on the instance.'
  emit({
    type: 'problem',
    problem: { severity: 'warning', message: `cloud-init ended with an error on ${host}`, hint },
  })
}
