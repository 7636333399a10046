// Replacing one instance: by a successor beside it, or where that cannot be, by terminating it first.

import type { Instance } from '@aws-sdk/client-ec2'
import { addressesOf, instanceName, instances, slotOf, terminate } from '../../../../../aws/ec2/instance.ts'
import { tagOf } from '../../../../../aws/tags.ts'
import { TaskFailure } from '../../../../../core/errors.ts'
import { type Step, TAG } from '../../../../../core/ownership.ts'
import type { Aws } from '../../../aws-module.ts'
import { note } from '../../../lifecycle.ts'
import { exclusivesOf, type Request } from '../blueprint.ts'
import { choicesOf } from '../launch/choices.ts'
import { launchObstacle } from '../launch/launch-obstacle.ts'
import { occupy } from '../launch/occupy.ts'
import { takeRoster } from '../launch/roster.ts'
import { cannotLaunch } from '../launch/run-instances.ts'
import { type Filling, vacancyIn } from '../launch/vacancies.ts'
import { settle } from '../settle.ts'
import type { Holder, Prepared } from './change-holders.ts'
import { disksOf } from './disk-drift.ts'
import { prepareUnlocking } from './unlock.ts'

export const stepFor = (aws: Aws, action: Step['action'], instance: Instance, details: readonly string[]): Step => ({
  action,
  kind: instances.label,
  name: instanceName(instance),
  region: aws.ec2.region,
  id: instances.idOf(instance),
  details,
})

/** Finds all that can be known to stand in the way, and throws if there is any. It changes nothing. */
export async function prepareReplacement(aws: Aws, filling: Filling, holder: Holder): Promise<Prepared> {
  const { stack, blueprint, roster, goal } = filling
  const { instance, drift } = holder
  const exclusive = await exclusiveOf(aws, instance, blueprint.request)
  const successor = exclusive ? undefined : holder.successor
  const asked =
    stack.roll.flags.destroyFirst && !successor ? 'it is terminated first, as --destroy-first says' : undefined
  const downtime = exclusive ? `it is terminated first, since only one instance can have ${exclusive}` : asked
  const vacancy = vacancyIn(aws, filling, slotOf(instance), { holder: instance, destroysFirst: Boolean(downtime) })
  const zone = { first: instance.Placement?.AvailabilityZone, only: stack.zoneOf(vacancy.slot, aws.ec2.region) }
  const message = successor ? undefined : await launchObstacle(aws, await choicesOf(aws, blueprint, zone), vacancy.tags)
  if (message !== undefined) {
    const hint = 'Nothing was terminated for it.'
    throw new TaskFailure(
      cannotLaunch(instanceName(instance), blueprint.request, message),
      { error: { message } },
      { hint },
    )
  }
  const stale = roster.successorsOf(instance).filter((each) => each !== successor)
  const unlock = await prepareUnlocking(aws, [instance, ...stale], 'replace')
  const step = {
    ...stepFor(aws, 'replace', instance, drift.details.length > 0 ? drift.details : ['--recreate']),
    downtime,
  }
  const discards = stale.map((each) => stepFor(aws, 'remove', each, ['a successor that the file no longer describes']))

  async function clear(victims: readonly Instance[]): Promise<void> {
    if (aws.task.check || victims.length === 0) return
    for (const victim of victims) await unlock(victim)
    await stack.outOfService(aws.session, victims, () => terminate(aws.ec2, victims))
    await settle(aws, victims, { until: 'terminated', seconds: goal.seconds })
    stack.roll.noteEnded(victims)
  }

  async function launch(): Promise<Instance> {
    for (const each of downtime ? [...discards, step] : discards) stack.note(each)
    const victims = downtime ? [...stale, instance] : stale
    await clear(victims)
    if (successor) return successor
    const now = victims.length > 0 && !aws.task.check ? await takeRoster(aws, stack) : roster
    const [outcome] = (await occupy(aws, { stack, blueprint, zone, vacancies: [vacancy], roster: now })).values()
    if (!outcome || outcome instanceof Error) throw outcome
    return outcome.instance
  }

  async function carryOut() {
    const next = await (downtime ? launch() : stack.roll.succeed(instance, launch))
    if (!next) return undefined
    if (downtime) stack.roll.noteChanged(instance, next)
    else stack.note(step)
    // If the inventory still has the predecessor as a host, the roll has to know.
    if (!downtime) aws.task.cloud.instances.learn(instance)
    if (successor) return { instance: next, launched: false, changed: true }
    // In a plan, the step of the replacement stands for the new instance too.
    if (!aws.task.check) note(aws, instances, next, { action: 'create', name: step.name, details: [] })
    return { instance: next, launched: true }
  }

  return { step, discards, isUnderWay: Boolean(successor ?? stale[0] ?? tagOf(instance, TAG.rolling)), carryOut }
}

/** What the instance has and its replacement will need, of which there is only one. */
async function exclusiveOf(aws: Aws, instance: Instance, request: Request): Promise<string | undefined> {
  const { NetworkInterfaces = [], BlockDeviceMappings = [] } = instance
  const held = [...addressesOf(instance), ...NetworkInterfaces.map(({ NetworkInterfaceId }) => NetworkInterfaceId)]
  const named = exclusivesOf(request).find((each) => held.includes(each))
  if (named) return named
  const attached = NetworkInterfaces.find(
    ({ Attachment }) => Attachment?.DeviceIndex && !Attachment.DeleteOnTermination,
  )
  if (attached) return attached.NetworkInterfaceId
  const disks = BlockDeviceMappings.length > 1 ? await disksOf(aws, instance) : []
  return disks.find(({ isFromLaunch }) => !isFromLaunch)?.volume.VolumeId
}
