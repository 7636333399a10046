import { sleep } from '../../core/sleep.ts'
import { endedEarly, isLive, stateOf } from './instance.ts'
import { pollerOf } from './poller.ts'
import type { Ec2 } from './service.ts'

/** Looks now and then, and resolves once the instance is terminated or has stayed stopped. */
export async function watchForEnd(ec2: Ec2, id: string, signal: AbortSignal): Promise<Error> {
  let wasStopped = false
  while (true) {
    // All who wait wake on the same beat, and so share one call. Most waits are over before their first.
    await sleep(1.5 * ec2.lagMs - ((performance.now() + ec2.lagMs / 2) % ec2.lagMs), signal)
    const instance = await pollerOf(ec2).watch({ ids: [id], signal, decide: (seen) => seen.instances.get(id) ?? null })
    if (!instance) continue
    // One look may show the state from before a start.
    const isStopped = stateOf(instance) === 'stopped'
    if (!isLive(instance) || (isStopped && wasStopped)) return endedEarly(instance)
    wasStopped = isStopped
  }
}
