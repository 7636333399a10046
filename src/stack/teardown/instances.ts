import type { Instance } from '@aws-sdk/client-ec2'
import { instances, isLive, liftProtection, stateOf, terminate } from '../../aws/ec2/instance.ts'
import { pollerOf } from '../../aws/ec2/poller.ts'
import type { Ec2 } from '../../aws/ec2/service.ts'
import { AwsError, ignoring, refusedWith } from '../../aws/runtime/errors.ts'

const PATIENCE_MINUTES = 15

/** Terminates them and waits. Gives the reason for each that is still there, by id. */
export async function removeInstances(ec2: Ec2, stack: string, victims: readonly Instance[], force: boolean) {
  const refused = new Map<string, string>()
  await terminateAll(ec2, victims.filter(isLive), force, refused)
  const awaited = victims.map(instances.idOf).filter((id) => !refused.has(id))
  if (awaited.length === 0) return refused
  const lingering = await pollerOf(ec2).watch({
    stack,
    signal: ec2.signal,
    decide({ instances: seen }, waitedMs) {
      const there = awaited.filter((id) => {
        const instance = seen.get(id)
        return instance ? stateOf(instance) !== 'terminated' : waitedMs < ec2.lagMs
      })
      return there.length === 0 || waitedMs > PATIENCE_MINUTES * 60_000 ? there : undefined
    },
  })
  for (const id of lingering) refused.set(id, `it was still shutting down after ${PATIENCE_MINUTES} minutes`)
  return refused
}

/** One protected or vanished instance fails a whole call, so a refused batch is halved until it is found. */
async function terminateAll(ec2: Ec2, victims: readonly Instance[], force: boolean, refused: Map<string, string>) {
  const [first, second] = victims
  if (!first) return
  try {
    await terminate(ec2, victims)
  } catch (error) {
    if (!(error instanceof AwsError)) throw error
    const isProtected = refusedWith(error, 'OperationNotPermitted')
    if (second && (isProtected || refusedWith(error, '.NotFound'))) {
      await terminateAll(ec2, victims.slice(0, victims.length >> 1), force, refused)
      await terminateAll(ec2, victims.slice(victims.length >> 1), force, refused)
    } else if (isProtected && force) {
      // EC2's refusal names only one of the two. A spot instance takes neither call.
      for (const protection of ['termination', 'stop'] as const) {
        await liftProtection(ec2, first, protection).catch(ignoring('UnauthorizedOperation', 'UnsupportedOperation'))
      }
      await terminateAll(ec2, victims, false, refused)
    } else {
      const reason = isProtected
        ? `it has ${/ApiStop/.test(error.reason) ? 'stop' : 'termination'} protection, which "down --force" lifts`
        : error.message
      for (const victim of victims) refused.set(instances.idOf(victim), reason)
    }
  }
}
