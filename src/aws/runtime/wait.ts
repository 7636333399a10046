import { MusterError } from '../../core/errors.ts'
import { sleep } from '../../core/sleep.ts'
import type { AwsSession } from './session.ts'

/** Asks until `look` gives something, or gives nothing once the time is up. Instances have the poller instead. */
export async function lookUntil<T>(session: AwsSession, milliseconds: number, look: () => Promise<T | undefined>) {
  const start = performance.now()
  while (true) {
    const waited = performance.now() - start
    const found = await look()
    if (found !== undefined || waited >= milliseconds) return found
    await sleep(Math.min(session.lagMs, Math.max(session.lagMs / 25, waited / 4)), session.signal)
  }
}

/** The same, but it fails when the time is up. `what` finishes the sentence "waiting for ...". */
export async function waitFor<T>(
  session: AwsSession,
  what: string,
  seconds: number,
  look: () => Promise<T | undefined>,
) {
  const found = await lookUntil(session, seconds * 1000, look)
  if (found === undefined) throw new MusterError(`timed out after ${seconds} s waiting for ${what}`)
  return found
}
