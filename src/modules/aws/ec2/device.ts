import type { Instance } from '@aws-sdk/client-ec2'
import { instances, isLive, stateOf } from '../../../aws/ec2/instance.ts'
import { pollerOf } from '../../../aws/ec2/poller.ts'
import { isPlaceholder } from '../../../aws/placeholders.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Aws } from '../aws-module.ts'
import { findNamed, requireNamed } from '../named.ts'

const SETTLE_MS = 600_000

/** The instance to which an address or a volume is to be attached. */
export async function liveInstance(aws: Aws, id: string): Promise<Instance> {
  if (!isPlaceholder(id) || !aws.task.check) return alive(await requireNamed(aws, instances, id))
  return (
    (await findNamed(aws, instances, id)) ?? { InstanceId: id, Placement: { AvailabilityZone: `${aws.ec2.region}a` } }
  )
}

function alive(instance: Instance): Instance {
  if (isLive(instance)) return instance
  throw new MusterError(`instance ${instance.InstanceId} is ${stateOf(instance)}`)
}

const isSteady = (instance: Instance) => stateOf(instance) === 'running' || stateOf(instance) === 'stopped'

/** EC2 attaches nothing to an instance that is starting or stopping, as after a launch without `wait`. */
export async function untilSteady({ ec2, task }: Aws, instance: Instance): Promise<void> {
  if (isSteady(instance)) return
  const id = instances.idOf(instance)
  task.waiting(`for instance ${id}, which is ${stateOf(instance)}`)
  await pollerOf(ec2).watch({
    ids: [id],
    signal: ec2.signal,
    decide(seen, waitedMs) {
      const current = alive(seen.instances.get(id) ?? instance)
      if (waitedMs > SETTLE_MS) {
        throw new MusterError(`instance ${id} is still ${stateOf(current)} after ${SETTLE_MS / 1000} s`)
      }
      return isSteady(current) || undefined
    },
  })
}
