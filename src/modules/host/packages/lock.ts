import type { Completed, RunOptions } from '../../../connection/connection.ts'
import { lines, type Script } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { sleep } from '../../../core/sleep.ts'
import type { Host } from '../../sdk/host.ts'
import { failureOf } from '../../sdk/host.ts'
import type { Change } from '../../sdk/host-module.ts'
import { integer } from '../../sdk/params.ts'
import { PLAIN_LANGUAGE, SYSTEM_PATH } from '../shared/survey.ts'

/** The updates that a new instance runs at first boot often take several minutes. */
export const LOCK_SECONDS = 600

export const lockTimeout = () =>
  integer().default(LOCK_SECONDS).describe('Seconds to wait while another process holds the package lock.')

/** How apt, dpkg, debconf, dnf, yum and rpm say that they are locked out. */
const LOCKED = [
  /Could not get lock \S+.*/,
  /dpkg[\w ]* (?:is|was) locked by another process.*/,
  /\S+ is locked by another process.*/,
  /\w+ already locked by \d+/,
  /Failed to obtain rpm transaction lock\. Another transaction is in progress/,
  /Another app is currently holding the yum lock/,
  /can't create transaction lock on \S+ \(Resource temporarily unavailable\)/,
]

export function lockComplaint({ status, stdout, stderr }: Completed): string | undefined {
  if (status === 0) return undefined
  const said = `${stderr}\n${stdout}`
  return LOCKED.map((pattern) => pattern.exec(said)?.[0]).find(Boolean)
}

/** Runs a package manager, again and again for as long as another process locks it out. */
export async function whenUnlocked(
  host: Host,
  script: Script,
  timeoutSeconds: number,
  options?: RunOptions,
): Promise<Completed> {
  const deadline = Date.now() + timeoutSeconds * 1000
  for (let pause = 250; ; pause = Math.min(pause * 2, 4000)) {
    const completed = await host.run(lines([SYSTEM_PATH, PLAIN_LANGUAGE, script]), { foreign: true, ...options })
    const complaint = lockComplaint(completed)
    if (complaint === undefined) return completed
    const left = deadline - Date.now()
    if (left <= 0) {
      const hint = 'A new instance may still be installing updates. Let that finish, or raise lock_timeout.'
      const message = `the package lock was still held after ${timeoutSeconds} s: ${complaint}`
      throw new TaskFailure(message, { rc: completed.status }, { hint })
    }
    host.waiting(`waiting up to ${Math.ceil(left / 1000)} s for the package lock: ${complaint}`)
    await sleep(Math.min(pause, left), host.signal)
  }
}

/** A change that waits for the lock, and fails the task with any status but 0. */
export function onceUnlocked(script: Script, stdin?: string): Change {
  return async (host) => {
    const completed = await whenUnlocked(host, script, LOCK_SECONDS, { stdin })
    if (completed.status !== 0) throw failureOf(completed)
    return undefined
  }
}
