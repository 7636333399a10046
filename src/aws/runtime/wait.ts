import { MusterError } from '../../core/errors.ts'
import { sleep } from '../../core/sleep.ts'
import type { Ec2 } from '../ec2.ts'

/** Asks until `look` gives something, or gives nothing once the time is up. Instances have the poller instead. */
export async function lookUntil<T>(ec2: Ec2, milliseconds: number, look: () => Promise<T | undefined>) {
  const start = performance.now()
  while (true) {
    const waited = performance.now() - start
    const found = await look()
    if (found !== undefined || waited >= milliseconds) return found
    await sleep(Math.min(ec2.lagMs, Math.max(ec2.lagMs / 25, waited / 4)), ec2.signal)
  }
}

/** The same, but it fails when the time is up. `what` finishes the sentence "waiting for ...". */
export async function waitFor<T>(ec2: Ec2, what: string, seconds: number, look: () => Promise<T | undefined>) {
  const found = await lookUntil(ec2, seconds * 1000, look)
  if (found === undefined) throw new MusterError(`timed out after ${seconds} s waiting for ${what}`)
  return found
}
