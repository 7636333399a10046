import type { Ec2 } from '../../aws/ec2.ts'
import { Ec2Error, refusedWith } from '../../aws/runtime/errors.ts'
import { sleep } from '../../core/sleep.ts'
import type { Holding } from '../holdings.ts'
import { type Blockers, blockersOf } from './blockers.ts'

/** Deletes anything but an instance, waiting for what holds it to let go. Gives the reason if it is still there. */
export async function removeResource(ec2: Ec2, holding: Holding): Promise<string | undefined> {
  const start = performance.now()
  let blockers: Blockers | undefined
  while (true) {
    try {
      return void (await holding.kind.remove(ec2, holding.resource))
    } catch (error) {
      if (!(error instanceof Ec2Error)) throw error
      if (error.code.endsWith('NotFound')) return undefined
      if (!refusedWith(error, 'DependencyViolation', 'VolumeInUse', 'IncorrectState', '.InUse')) return error.message
      const waited = performance.now() - start
      if (waited > ec2.lagMs) blockers = await blockersOf(ec2, holding)
      if (waited > (blockers?.lasting ? 1 : 12) * ec2.lagMs) {
        return blockers?.names.length ? `it is held by ${blockers.names.join(', ')}` : error.message
      }
      await sleep(Math.min(ec2.lagMs, Math.max(ec2.lagMs / 10, waited / 4)), ec2.signal)
    }
  }
}
