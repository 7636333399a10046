import { Unreachable } from '../core/errors.ts'
import { sleep } from '../core/sleep.ts'
import type { ReadinessOptions } from './connection.ts'
import { LoginFailure, type Stage } from './link.ts'
import { pollUntil } from './poll.ts'

const USUAL_CAUSES: Record<Exclude<Stage, 'set-up' | 'host key'>, string> = {
  'no route':
    'Nothing answered. Usually the security group does not allow SSH from this address, the subnet has no route to an internet gateway, or the address is a private one.',
  refused: 'The machine is up, but nothing listens on that port. Usually sshd did not start, or uses another port.',
  banner:
    'The port is open, but SSH did not get going. Usually the machine is overloaded, or something other than sshd listens there.',
  login:
    'sshd answers, but refuses the login. Usually the user is wrong for the image (ubuntu, ec2-user, admin), or the key is not the one that the instance was launched with.',
  'cloud-init':
    'The login works, but cloud-init has not finished. Usually a user-data script hangs, or package mirrors cannot be reached: see /var/log/cloud-init-output.log on the instance.',
}
const QUICK_SECONDS = 0.2
const STAGES = Object.keys(USUAL_CAUSES)

/** Repeats a login until it works. A changed host key, or a mistake in the settings, ends the wait at once. */
export async function retryLogin<T>(
  address: string,
  attempt: (signal: AbortSignal) => Promise<T>,
  { timeoutSeconds, sleepSeconds = 0.5, signal, onProgress }: ReadinessOptions,
): Promise<T> {
  let last: { stage: keyof typeof USUAL_CAUSES; message: string } = { stage: 'no route', message: 'no answer' }
  const tryOnce = (signal: AbortSignal) =>
    attempt(signal).catch(async (error: unknown) => {
      if (!(error instanceof Unreachable)) throw error
      const stage = error instanceof LoginFailure ? error.stage : 'login'
      if (stage === 'set-up' || stage === 'host key') throw error
      // An attempt that the deadline cut short says less than a whole one, unless it got further.
      if (signal.aborted && STAGES.indexOf(stage) <= STAGES.indexOf(last.stage)) return undefined
      if (error.message !== last.message) onProgress?.(error.message)
      last = { stage, message: error.message }
      // Only a closed port is tried again at once: that costs the host nothing, while failed logins get a client banned.
      if (stage !== 'refused') await sleep((sleepSeconds - QUICK_SECONDS) * 1000, signal)
      return undefined
    })
  const result = await pollUntil(tryOnce, {
    timeoutSeconds,
    longestSleepSeconds: Math.min(sleepSeconds, QUICK_SECONDS),
    signal,
  })
  if (result !== undefined) return result
  const message = `timed out after ${timeoutSeconds} s waiting for ${address}, at the stage "${last.stage}": ${last.message}`
  throw new LoginFailure(last.stage, message, USUAL_CAUSES[last.stage])
}
