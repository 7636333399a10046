import type { Instance } from '@aws-sdk/client-ec2'
import { endedEarly, instances, isLive, stateOf } from '../../../../aws/ec2/instance.ts'
import type { Sighting } from '../../../../aws/ec2/poller.ts'
import { pollerOf } from '../../../../aws/ec2/poller.ts'
import { stackOf } from '../../../../aws/tags.ts'
import { TaskFailure } from '../../../../core/errors.ts'
import type { Aws } from '../../aws-module.ts'

export interface Settling {
  /** `healthy` is running with status checks passed. */
  readonly until: 'running' | 'healthy' | 'stopped' | 'terminated'
  readonly seconds: number
  /** A public address can turn up a little after `running`. */
  readonly addressDue?: boolean | undefined
}

/** Waits for instances to reach a state, and returns them as they then are. */
export async function settle(
  aws: Aws,
  awaited: readonly Instance[],
  { until, seconds, addressDue }: Settling,
): Promise<Instance[]> {
  const { ec2, task, stack } = aws
  if (task.check || awaited.length === 0) return [...awaited]
  const ids = awaited.map(instances.idOf)
  const latest = new Map(awaited.map((instance) => [instances.idOf(instance), instance]))
  let arrivedAt: number | undefined

  function hasArrived(id: string, seen: Sighting, waitedMs: number): boolean {
    const instance = seen.instances.get(id)
    if (!instance) return until === 'terminated' && waitedMs > ec2.lagMs
    latest.set(id, instance)
    task.cloud.instances.announce(instance)
    if (until !== 'terminated' && !isLive(instance)) throw endedEarly(instance)
    // A listing may still show the state from before a start, but not for long.
    if ((until === 'running' || until === 'healthy') && stateOf(instance) === 'stopped' && waitedMs > 2 * ec2.lagMs) {
      throw endedEarly(instance)
    }
    return until === 'healthy' ? seen.healthy.has(id) : stateOf(instance) === until
  }

  function decide(seen: Sighting, waitedMs: number): Instance[] | undefined {
    const late = ids.filter((id) => !hasArrived(id, seen, waitedMs))
    const all = [...latest.values()]
    if (late.length === 0) {
      arrivedAt ??= waitedMs
      const bare = addressDue && all.some(({ PublicIpAddress }) => !PublicIpAddress)
      return bare && waitedMs - arrivedAt < 2 * ec2.lagMs ? undefined : all
    }
    const which = late.length === 1 ? late.join() : `${late.length} instances`
    if (waitedMs < seconds * 1000) return void task.waiting(`for ${which} to be ${until}`)
    const states = all
      .filter((each) => late.includes(instances.idOf(each)))
      .map((each) => `${each.InstanceId} is ${stateOf(each)}`)
    throw new TaskFailure(
      `timed out after ${seconds} s waiting for ${which} to be ${until}: ${states.slice(0, 10).join(', ')}`,
      { instance_ids: ids },
      { hint: 'Raise wait_timeout.' },
    )
  }

  const inStack = stack && awaited.every((instance) => stackOf(instance) === stack.stack)
  const scope = inStack ? { stack: stack.stack } : { ids }
  return pollerOf(ec2).watch({ ...scope, statusOf: until === 'healthy' ? ids : [], signal: ec2.signal, decide })
}
