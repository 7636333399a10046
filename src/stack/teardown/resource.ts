import { hasGone, startRemoval } from '../../aws/removal.ts'
import type { Blockers } from '../../aws/resource-kind.ts'
import { AwsError, refusedWith } from '../../aws/runtime/errors.ts'
import type { AwsSession } from '../../aws/runtime/session.ts'
import { sleep } from '../../core/sleep.ts'
import type { OwnedResource } from '../owned.ts'

/** Deletes anything but an instance, waiting for what holds it to let go. Gives the reason if it is still there. */
export async function removeResource(session: AwsSession, { kind, resource }: OwnedResource) {
  const { lagMs } = session
  const start = performance.now()
  let blockers: Blockers | undefined
  while (true) {
    try {
      await startRemoval(session, kind, resource)
      if (await hasGone(session, kind, resource)) return undefined
      return `it was still being deleted after ${kind.removalSeconds} s`
    } catch (error) {
      if (!(error instanceof AwsError)) throw error
      if (!refusedWith(error, ...kind.service.busyCodes)) return error.message
      const waited = performance.now() - start
      if (waited > lagMs) blockers = await kind.blockers?.(session, resource)
      if (waited > (blockers?.lasting ? 1 : 12) * lagMs) {
        return blockers?.names.length ? `it is held by ${blockers.names.join(', ')}` : error.message
      }
      await sleep(Math.min(lagMs, Math.max(lagMs / 10, waited / 4)), session.signal)
    }
  }
}
