import { hasGone, removeOnceFree, startRemoval } from '../../aws/removal.ts'
import type { AwsSession } from '../../aws/runtime/session.ts'
import type { OwnedResource } from '../owned.ts'

/** Deletes anything but an instance, waiting for what holds it to let go. Gives the reason if it is still there. */
export async function removeResource(session: AwsSession, { kind, resource }: OwnedResource) {
  let isGone = false
  async function removal() {
    await startRemoval(session, kind, resource)
    isGone = await hasGone(session, kind, resource)
  }
  const refusal = await removeOnceFree(session, kind, resource, { removal, unexplainedLags: 12 })
  if (!refusal) return isGone ? undefined : `it was still being deleted after ${kind.removalSeconds} s`
  return refusal.blockers?.names.length ? `it is held by ${refusal.blockers.names.join(', ')}` : refusal.error.message
}
