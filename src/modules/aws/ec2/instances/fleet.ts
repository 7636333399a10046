import type { Filter, Instance } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { instanceName, instances, isProtected, slotOf } from '../../../../aws/ec2/instance.ts'
import { pairBehind } from '../../../../aws/ec2/key-pair.ts'
import type { Ownership } from '../../../../aws/ownership.ts'
import { TAG } from '../../../../core/ownership.ts'
import type { Aws } from '../../aws-module.ts'
import { isOurs, note } from '../../lifecycle.ts'
import { type Blueprint, canLaunch } from './blueprint.ts'
import { driftOf } from './change/drift.ts'
import { reconfigure, sourceDestChanges } from './change/reconfigure.ts'
import { expectGrowth } from './change/resize.ts'
import { fillSlots } from './fill-slots.ts'
import { launchAnew } from './launch/launch-anew.ts'
import type { Occupant } from './launch/occupy.ts'
import { takeRoster } from './launch/roster.ts'
import { joinSeries } from './launch/series.ts'
import { findSubnet } from './lookups.ts'
import { destroy, type Goal, power } from './power.ts'
import { type Selector, select, selectBy } from './select.ts'
import { carryingTags, namesOnlyAKey, refuseIgnoredTags, sparedByKey } from './selector.ts'
import { countedName, ordinalOf, slotAt } from './slots.ts'

export interface DesiredFleet {
  readonly blueprint: Blueprint
  readonly goal: Goal
  /** The blueprint is for new instances only: those that exist keep their tags and settings. */
  readonly onlyAtLaunch?: boolean
}

/** What a task did to its instances. Each module words its own result from this. */
export interface Fleet {
  /** All that the task now stands for. */
  readonly instances: Instance[]
  readonly launched: Instance[]
  readonly terminated: Instance[]
  readonly switched: string[]
  readonly changes: string[]
  readonly changed: boolean
}

export const existing = (found: readonly Instance[]): Occupant[] =>
  found.map((instance) => ({ instance, launched: false }))

export async function launchInSlots(
  aws: Aws,
  stack: Ownership,
  { blueprint, goal }: DesiredFleet,
  slots: readonly string[],
  seriesName?: string,
): Promise<Occupant[]> {
  const series = seriesName === undefined || aws.task.check ? undefined : joinSeries(aws, seriesName)
  try {
    const first = await takeRoster(aws, stack)
    // A holder that turned up only during the launch would be kept as it is, whatever the flags ask for.
    const listedBy = stack.roll.flags.changesHosts && !aws.task.check ? stack.listedBy(aws.ec2.region) : 0
    const mayBeBehind = listedBy > first.askedAt && slots.some((slot) => !first.holderOf(slot))
    const roster = mayBeBehind ? await takeRoster(aws, stack, listedBy) : first
    return await fillSlots(aws, { stack, slots, blueprint, goal, roster, isSeries: series !== undefined }, series)
  } finally {
    series?.abstain(0)
  }
}

/** Launches or terminates until exactly `count` instances match. In a stack, only its own are counted. */
export async function keepCount(aws: Aws, desired: DesiredFleet, selector: Selector, count: number): Promise<Fleet> {
  const { members, surplus } = await (aws.stack
    ? countInStack(aws, aws.stack, desired, selector.filters, count)
    : countAnywhere(aws, desired, selector, count))
  const terminated = await destroy(aws, surplus, desired.goal)
  const fleet = await converge(aws, desired, members)
  return { ...fleet, terminated, changed: fleet.changed || terminated.length > 0 }
}

/** As in Ansible, the oldest go first. */
async function countAnywhere(aws: Aws, desired: DesiredFleet, selector: Selector, count: number) {
  const { tags } = desired.blueprint
  const matching = await selectBy(aws, selector)
  const meant = namesOnlyAKey(selector.filters) ? carryingTags(matching, tags) : matching
  const surplus = meant.toReversed().slice(count)
  refuseIgnoredTags(surplus, tags)
  const kept = matching.filter((each) => !surplus.includes(each))
  if (kept.length > count) {
    const { message, hint } = sparedByKey(kept.length - count)
    aws.task.warn(message, hint)
  }
  // Those that only share a key with the task's own are counted, but must not be given its tags or its settings.
  const members = existing(desired.onlyAtLaunch ? kept : kept.filter((each) => meant.includes(each)))
  const wanted = { count: count - kept.length, held: kept.length, isFoundByName: selector.usualSubnet !== undefined }
  return { members: [...members, ...(await launchAnew(aws, desired.blueprint, wanted))], surplus }
}

/** The highest ordinals go first, and only once the others are known to be launchable. */
async function countInStack(aws: Aws, stack: Ownership, desired: DesiredFleet, selector: Filter[], count: number) {
  const matching = await select(aws, [...selector, ...exactly({ [`tag:${TAG.stack}`]: stack.stack })])
  const ranked = (namesOnlyAKey(selector) ? carryingTags(matching, desired.blueprint.tags) : matching)
    .filter((each) => isOurs(aws, each))
    .sort((a, b) => ordinalOf(slotOf(a)) - ordinalOf(slotOf(b)))
  const isTwin = (each: Instance) => ranked.find((other) => slotOf(other) === slotOf(each)) !== each
  const kept = ranked.filter((each) => !isTwin(each)).slice(0, count)
  const slots = new Set(kept.map(slotOf))
  const name = countedName(aws.task, desired.blueprint, selector)
  for (let ordinal = 1; slots.size < count; ordinal++) slots.add(slotAt(name, ordinal))
  const members = await launchInSlots(aws, stack, desired, [...slots])
  const staying = new Set([...kept, ...members.map(({ instance }) => instance)].map(instances.idOf))
  return { members, surplus: ranked.filter((each) => !staying.has(instances.idOf(each))) }
}

/** Gives the instances their settings and their power state. */
export async function converge(
  aws: Aws,
  { blueprint, goal: given, onlyAtLaunch }: DesiredFleet,
  members: readonly Occupant[],
): Promise<Fleet> {
  const converges = aws.stack !== undefined && canLaunch(blueprint)
  const goal: Goal = converges && given.state === 'present' ? { ...given, state: 'running' } : given
  const updates = await Promise.all(
    members.map(async ({ instance, launched }) => {
      if (!launched && onlyAtLaunch) return { instance, changed: false, changes: [] }
      if (!launched) return reconfigure(aws, instance, blueprint, goal.seconds)
      for (const change of aws.task.check ? [] : sourceDestChanges(aws, instance, blueprint)) await change.apply()
      return { instance, changed: true, changes: [] }
    }),
  )
  for (const { instance, launched } of converges ? members : []) {
    if (!launched) await noteDrift(aws, instance, blueprint)
    await expectGrowth(aws, instance)
  }
  const updated = updates.map(({ instance }) => instance)
  const powered = await power(aws, updated, goal, await isAddressDue(aws, blueprint, updated))
  return {
    ...powered,
    launched: powered.instances.filter((_, index) => members[index]?.launched),
    terminated: [],
    changes: updates.flatMap(({ changes }) => changes),
    changed:
      powered.switched.length > 0 || updates.some(({ changed }) => changed) || members.some(({ changed }) => changed),
  }
}

async function noteDrift(aws: Aws, instance: Instance, blueprint: Blueprint): Promise<void> {
  const { details, isResizable } = await driftOf(aws, instance, blueprint)
  const replace = (blueprint.protect ?? isProtected(instance)) ? '--replace --force' : '--replace'
  const step = { name: instanceName(instance), details, flag: isResizable ? '--resize' : replace }
  if (details.length > 0) note(aws, instances, instance, { ...step, action: 'drift' })
  const { KeyName = instance.KeyName } = blueprint.request
  if (pairBehind(KeyName) !== pairBehind(instance.KeyName))
    aws.task.cloud.instances.keepFormerKey(instance, aws.ec2.region)
}

async function isAddressDue(aws: Aws, { request }: Blueprint, all: readonly Instance[]): Promise<boolean> {
  const bare = all.find(({ PublicIpAddress }) => !PublicIpAddress)
  if (!bare || (request.NetworkInterfaces?.length ?? 0) > 1) return false
  const asked = request.NetworkInterfaces?.[0]?.AssociatePublicIpAddress
  if (asked !== undefined) return asked
  return bare.SubnetId !== undefined && (await findSubnet(aws, bare.SubnetId))?.MapPublicIpOnLaunch === true
}
