// `--resize`: another type or a larger disk, on the same instance.

import type { _InstanceType, Instance } from '@aws-sdk/client-ec2'
import { instanceName, instances } from '../../../../../aws/ec2/instance.ts'
import { whyNotOffered } from '../../../../../aws/ec2/instance-types.ts'
import { type Tags, tagList, tagOf, tagsOf } from '../../../../../aws/tags.ts'
import { MusterError, TaskFailure } from '../../../../../core/errors.ts'
import { TAG } from '../../../../../core/ownership.ts'
import type { Aws } from '../../../aws-module.ts'
import { writeTags } from '../../../lifecycle.ts'
import { modifyVolume, untilVolume } from '../../volumes/volume-adjustments.ts'
import { type Blueprint, typesOf } from '../blueprint.ts'
import { recordOf, recordOn, recordTag } from '../launch/launch-record.ts'
import type { Filling } from '../launch/vacancies.ts'
import { power } from '../power.ts'
import type { Holder, Prepared } from './change-holders.ts'
import { disksOf } from './disk-drift.ts'
import { fittingTypes, whyNotRetyped } from './drift.ts'
import { stepFor } from './replace.ts'
import { prepareUnlocking } from './unlock.ts'

/** The blueprint's types that suit the instance, each with the reason if its zone does not offer it. */
const candidatesFor = async ({ ec2 }: Aws, blueprint: Blueprint, instance: Instance) =>
  Promise.all(
    (await fittingTypes(ec2, instance, typesOf(blueprint))).map(async (type) => ({
      type,
      why: await whyNotOffered(ec2, type, instance.Placement?.AvailabilityZone),
    })),
  )

export async function whyNotResized(aws: Aws, blueprint: Blueprint, { instance, drift }: Holder) {
  if (!drift.hasOtherType) return undefined
  const why = await whyNotRetyped(aws.ec2, instance, typesOf(blueprint))
  const candidates = why ? [] : await candidatesFor(aws, blueprint, instance)
  return why ?? (candidates.every((each) => each.why) ? candidates[0]?.why : undefined)
}

/** Finds all that can be known to stand in the way, and throws if there is any. It changes nothing. */
export async function prepareResize(aws: Aws, filling: Filling, holder: Holder): Promise<Prepared> {
  const { stack, blueprint } = filling
  const { instance, drift } = holder
  const message = await whyNotResized(aws, blueprint, holder)
  if (message !== undefined) {
    const hint = 'Nothing was stopped. With --replace, a new instance takes its place.'
    throw new TaskFailure(`cannot resize ${instanceName(instance)}: ${message}`, { error: { message } }, { hint })
  }
  const candidates = drift.hasOtherType ? await candidatesFor(aws, blueprint, instance) : []
  const types = candidates.flatMap(({ type, why }) => (why ? [] : type))
  const unlock = await prepareUnlocking(aws, types.length > 0 ? [instance] : [], 'resize')
  const growths = drift.disks.filter(({ growth }) => growth)
  const retyping = types.length > 0 ? [`type: ${instance.InstanceType} -> ${types.join(' or ')}`] : []
  const step = {
    ...stepFor(aws, 'resize', instance, [...retyping, ...growths.map(({ detail }) => detail)]),
    downtime: types.length > 0 ? 'it is stopped while its type is changed' : undefined,
  }

  async function carryOut() {
    stack.note(step)
    const marked = await withTags(aws, instance, new Map([[TAG.rolling, 'true']]))
    const grown = growths.length > 0 ? await enlarge(aws, filling, { ...holder, instance: marked }) : marked
    if (!aws.task.check) await unlock(instance)
    const stopping = types.length > 0 && !aws.task.check ? [instance] : []
    const resized =
      types.length > 0
        ? await stack.outOfService(aws.session, stopping, () => retype(aws, filling, grown, types))
        : grown
    stack.roll.noteChanged(instance, resized)
    if (aws.task.planning) stack.foresee(instances, resized)
    return { instance: resized, launched: false, changed: true }
  }

  return { step, discards: [], isUnderWay: tagOf(instance, TAG.rolling) !== undefined, carryOut }
}

async function withTags(aws: Aws, instance: Instance, set: Tags): Promise<Instance> {
  if (!aws.task.check) await writeTags(aws, instances, instance, { set })
  return { ...instance, Tags: tagList(new Map([...tagsOf(instance), ...set])) }
}

/** The tags come first, so that after a kill the next run still looks at the disks, and grows what is on them. */
async function enlarge(aws: Aws, { blueprint }: Filling, { instance, drift }: Holder): Promise<Instance> {
  const growths = drift.disks.flatMap(({ growth }) => growth ?? [])
  const devices = new Set([...growingDevicesOf(instance), ...growths.map(({ disk }) => disk.device)])
  const record = (volumes: string): [string, string] => [TAG.launch, recordTag({ ...recordOn(instance), volumes })]
  const marked = await withTags(aws, instance, new Map([record('resized'), [TAG.grow, [...devices].join(' ')]]))
  for (const { disk, size } of aws.task.check ? [] : growths) {
    await modifyVolume(aws, disk.volume, { Size: size })
    await untilVolume(aws, disk.volume, `${size} GiB`, ({ Size }) => Size === size)
  }
  // The listing that tasks share is behind now.
  for (const { disk, size } of growths) disk.volume.Size = size
  if (growths.length < drift.disks.length) return marked
  return withTags(aws, marked, new Map([record(recordOf(blueprint.request).volumes)]))
}

const growingDevicesOf = (instance: Instance) => tagOf(instance, TAG.grow)?.split(' ') ?? []

/** Has the first play that reaches the host grow its file systems, if this run or an earlier one enlarged its volumes. */
export async function expectGrowth(aws: Aws, instance: Instance): Promise<void> {
  const devices = growingDevicesOf(instance)
  if (devices.length === 0 || aws.task.check) return
  const disks = (await disksOf(aws, instance)).filter(({ device }) => devices.includes(device))
  const volumes = disks.map(({ device, volume }) => ({
    device,
    id: volume.VolumeId ?? '',
    gibibytes: volume.Size ?? 0,
  }))
  aws.task.cloud.instances.expectGrowth(instance, volumes)
}

/** Stops it, and starts it as the first type that EC2 takes. If it takes none, the instance gets its old type back. */
async function retype(aws: Aws, { goal }: Filling, instance: Instance, types: readonly string[]): Promise<Instance> {
  const as = (type: string | undefined, now: Instance) => ({
    ...now,
    Tags: instance.Tags,
    InstanceType: type as _InstanceType,
  })
  if (aws.task.check) return as(types[0], instance)
  const waiting = { wait: true, seconds: goal.seconds }
  const [stopped = instance] = (await power(aws, [instance], { ...waiting, state: 'stopped' })).instances

  async function startAs(Value: string | undefined): Promise<Instance> {
    await aws.ec2.call('ModifyInstanceAttribute', { InstanceId: instance.InstanceId, InstanceType: { Value } })
    if (goal.state === 'stopped') return as(Value, stopped)
    const started = await power(aws, [stopped], { ...waiting, state: 'running' }, Boolean(instance.PublicIpAddress))
    return as(Value, started.instances[0] ?? stopped)
  }

  // EC2 may refuse the start, or accept it and stop the instance again.
  let refusal: TaskFailure | undefined
  for (const type of types) {
    try {
      return await startAs(type)
    } catch (error) {
      if (!(error instanceof TaskFailure)) throw error
      refusal ??= error
    }
  }
  const outcome = await startAs(instance.InstanceType).then(
    () => `It has its old type again, ${instance.InstanceType}.`,
    (error) => {
      if (!(error instanceof MusterError)) throw error
      return `It did not start with its old type either: ${error.message}. "muster up" tries again.`
    },
  )
  const message = `cannot resize ${instanceName(instance)} to ${types.join(' or ')}: ${refusal?.message}`
  throw new TaskFailure(message, refusal?.fields, { hint: outcome })
}
