import type { Instance } from '@aws-sdk/client-ec2'
import { instanceName, instances, isLive } from '../../../../aws/ec2/instance.ts'
import type { Sighting } from '../../../../aws/ec2/poller.ts'
import { pollerOf } from '../../../../aws/ec2/poller.ts'
import type { Ownership } from '../../../../aws/ownership.ts'
import { MOST_TAGS, type Tags, tagOf } from '../../../../aws/tags.ts'
import { TAG } from '../../../../core/ownership.ts'
import { type Aws, inSession } from '../../aws-module.ts'
import { creationTags } from '../../create.ts'
import { note } from '../../lifecycle.ts'
import type { Blueprint, Resolved } from './blueprint.ts'
import { launchRecord } from './drift.ts'
import { DOOMED_LAUNCH, launchObstacle } from './launch-obstacle.ts'
import { holderOf, type Occupant, occupy } from './occupy.ts'
import { plannedMatching } from './planned.ts'
import { retireDrifted } from './replace.ts'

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
  const seen = await pollerOf(aws.ec2).watch({ stack, signal: aws.ec2.signal, decide: (seen) => seen })
  const planned = plannedMatching(aws, []).map((instance) => [instances.idOf(instance), instance] as const)
  return aws.task.check ? { ...seen, instances: new Map([...stillThere(aws, seen.instances), ...planned]) } : seen
}

/** A plan goes on as if the instances that it would have terminated were gone. */
const stillThere = ({ stack }: Aws, seen: Sighting['instances']) => [...seen].filter(([id]) => !stack?.hasEnded(id))

/** One instance for each slot, in order: the one that holds it, or a new one. */
export async function fillSlots(aws: Aws, filling: Filling): Promise<Occupant[]> {
  const { stack, slots, blueprint, seen } = filling
  const holders = slots.map((slot) => holderOf(seen, stack.stack, slot))
  const held = holders.flatMap((holder) => holder ?? [])
  for (const holder of held) stack.checkOrigin(tagOf(holder, TAG.origin))
  const nameOf = (slot: string) => (slots.length === 1 && blueprint.tags?.get('Name')) || slot
  const obstacleIn = async (slot: string) =>
    launchObstacle(aws, await filling.resolve(), launchTags(aws, filling, slot))
  const replaced = await retireDrifted(aws, stack, {
    holders: held,
    request: blueprint.request,
    obstacleFor: (holder) => obstacleIn(tagOf(holder, TAG.slot) ?? ''),
    seconds: filling.seconds,
  })
  const dead = [...[...seen.instances.values()].filter((each) => !isLive(each)), ...replaced]
  // After a refusal, such as for a quota, the launches that still wait their turn would only be refused too.
  const refusal = new AbortController()
  const launcher = inSession(aws, aws.session.until(AbortSignal.any([aws.session.signal, refusal.signal])))

  async function fill(slot: string, holder: Instance | undefined): Promise<Occupant> {
    if (holder && !replaced.includes(holder)) return { instance: holder, launched: false }
    // In a plan, the look-ups stand in for EC2's answer to the launch.
    const obstacle = aws.task.planning && (await obstacleIn(slot))
    if (obstacle) aws.task.warn(`${DOOMED_LAUNCH}${obstacle}`)
    const occupant = await occupy(launcher, {
      stack: stack.stack,
      slot,
      name: nameOf(slot),
      tags: launchTags(aws, filling, slot),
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
  // Replacements elsewhere in the loop have waited to see these launches accepted, but need not wait for their boot.
  aws.turn?.pass('ok')
  return Promise.all(attempts)
}

/** A host's name is worth recording, but never worth a refused launch. */
function launchTags(aws: Aws, { stack, blueprint }: Filling, slot: string): Tags {
  const needed = new Map([...creationTags(aws, instances, slot, blueprint.tags), ...launchRecord(blueprint.request)])
  const all = new Map([...needed, ...stack.hostTags(blueprint.tags?.get('Name') ?? '')])
  return all.size <= MOST_TAGS ? all : needed
}
