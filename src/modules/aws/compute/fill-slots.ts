import type { Instance } from '@aws-sdk/client-ec2'
import { instanceName, instances, isLive, terminate } from '../../../aws/kinds/instance.ts'
import type { Sighting } from '../../../aws/poller.ts'
import { tagOf } from '../../../aws/tags.ts'
import { type Ownership, type Step, TAG } from '../../../core/ownership.ts'
import type { Aws } from '../aws-module.ts'
import { creationTags } from '../create.ts'
import { note } from '../lifecycle.ts'
import type { Blueprint, Resolved } from './blueprint.ts'
import { driftOf, launchRecord } from './drift.ts'
import { holderOf, type Occupant, occupy } from './occupy.ts'
import { plannedMatching } from './planned.ts'
import { settle } from './settle.ts'

export interface Filling {
  readonly stack: Ownership
  readonly slots: readonly string[]
  readonly blueprint: Blueprint
  /** Asked for only when something must be launched. */
  resolve(): Promise<Resolved>
  readonly seen: Sighting
  readonly seconds: number
}

/** The stack's instances as they are now. Launches that overlap share the one call. */
export async function roster(aws: Aws, { stack }: Ownership): Promise<Sighting> {
  const seen = await aws.ec2.poller.watch({ stack, signal: aws.ec2.signal, decide: (seen) => seen })
  const planned = plannedMatching(aws, []).map((instance) => [instances.idOf(instance), instance] as const)
  return planned.length === 0 ? seen : { ...seen, instances: new Map([...seen.instances, ...planned]) }
}

/** One instance for each slot, in order: the one that holds it, or a new one. */
export async function fillSlots(aws: Aws, filling: Filling): Promise<Occupant[]> {
  const { stack, slots, blueprint, seen } = filling
  const holders = slots.map((slot) => holderOf(seen, stack.stack, slot))
  const replaced = await retireDrifted(
    aws,
    filling,
    holders.flatMap((holder) => holder ?? []),
  )
  const dead = [...[...seen.instances.values()].filter((each) => !isLive(each)), ...replaced]
  // After a refusal, such as for a quota, the launches that still wait their turn would only be refused too.
  const refusal = new AbortController()
  const launcher = { ...aws, ec2: aws.ec2.until(AbortSignal.any([aws.ec2.signal, refusal.signal])) }

  async function fill(slot: string, holder: Instance | undefined): Promise<Occupant> {
    if (holder && !replaced.includes(holder)) return { instance: holder, launched: false }
    const name = (slots.length === 1 && blueprint.tags?.get('Name')) || slot
    const tags = new Map([...creationTags(aws, slot, blueprint.tags), ...launchRecord(blueprint.request)])
    const occupant = await occupy(launcher, {
      stack: stack.stack,
      slot,
      name,
      tags,
      dead,
      resolved: await filling.resolve(),
    })
    const { instance, launched } = occupant
    const details = [instance.InstanceType, blueprint.request.ImageId].flatMap((detail) => detail ?? [])
    if (launched && !(holder && aws.task.check)) {
      note(aws, instances, instance, { action: 'create', name: instanceName(instance), details })
    }
    return occupant
  }

  const attempts = slots.map((slot, index) => fill(slot, holders[index]))
  await Promise.all(attempts.map((attempt) => attempt.catch((error) => refusal.abort(error))))
  refusal.signal.throwIfAborted()
  return Promise.all(attempts)
}

/** Terminates the holders that have drifted, if the user asked for that, and returns them. */
async function retireDrifted(aws: Aws, filling: Filling, holders: Instance[]): Promise<Instance[]> {
  const { stack, blueprint, seconds } = filling
  for (const holder of holders) stack.checkOrigin(tagOf(holder, TAG.origin))
  const drifted = holders.filter((holder) => driftOf(holder, blueprint.request).length > 0)
  const steps = drifted.map(
    (holder): Step => ({
      action: 'replace',
      kind: instances.label,
      name: instanceName(holder),
      region: aws.ec2.region,
      id: instances.idOf(holder),
      details: driftOf(holder, blueprint.request),
    }),
  )
  if (drifted.length === 0 || !(await stack.mayReplace(steps))) return []
  // A misspelt group or subnet must come to light while the old instance is still there.
  await filling.resolve()
  for (const step of steps) stack.note(step)
  if (!aws.task.check) await terminate(aws.ec2, drifted)
  await settle(aws, drifted, { until: 'terminated', seconds })
  return drifted
}
