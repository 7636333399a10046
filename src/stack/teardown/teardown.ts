import { instances } from '../../aws/ec2/instance.ts'
import { securityGroups } from '../../aws/ec2/security-group.ts'
import { spotRequests } from '../../aws/ec2/spot-request.ts'
import { volumes } from '../../aws/ec2/volume.ts'
import type { Ec2 } from '../../aws/ec2.ts'
import { stackOf, tagOf } from '../../aws/tags.ts'
import type { Emit } from '../../core/events.ts'
import { TAG } from '../../core/ownership.ts'
import { sleep } from '../../core/sleep.ts'
import type { Leftover } from '../../core/stack-events.ts'
import { type Holding, holdingsOf, instancesIn, isA, KINDS, ofKind, rowOf } from '../holdings.ts'
import { unlinkGroups } from './groups.ts'
import { removeInstances } from './instances.ts'
import { stillNeeded } from './needs.ts'
import { removeResource } from './resource.ts'

export interface Teardown {
  readonly stack: string
  /** Which of the stack's resources are to go. */
  includes(holding: Holding): boolean
  /** Told of what is about to go, each time that a listing is acted on. */
  beforeRemoving?(victims: readonly Holding[]): void
  /** The moment, by `performance.now()`, from which a listing shows everything that is meant. */
  readonly listedBy: number
  /** Lift termination protection. */
  readonly force: boolean
  readonly deleteVolumes: boolean
  readonly emit: Emit
}

export interface Removal {
  readonly removed: number
  readonly left: Leftover[]
}

const MOST_ROUNDS = 8

export const isKeptVolume = (holding: Holding): boolean =>
  isA(volumes, holding) && tagOf(holding.resource, TAG.keep) !== undefined

/** Removes a stack's resources from one region, and lists again until a listing shows that they are gone. */
export async function tearDown(
  ec2: Ec2,
  { stack, includes, beforeRemoving, listedBy, force, deleteVolumes, emit }: Teardown,
): Promise<Removal> {
  const removed = new Set<string>()
  const left = new Map<string, Leftover>()

  function settle(holding: Holding, reason: string | undefined, intended = false) {
    if (reason !== undefined) left.set(holding.id, { ...rowOf(holding), reason, intended })
    else if (!removed.has(holding.id)) emit({ type: 'removed', ...rowOf(holding) })
    if (reason === undefined) removed.add(holding.id)
  }

  async function removeEach(victims: readonly Holding[]) {
    await Promise.all(victims.map(async (victim) => settle(victim, await removeResource(ec2, victim))))
  }

  async function removeCompute(victims: readonly Holding[]) {
    // First, or a persistent request would launch a successor.
    await removeEach(ofKind(spotRequests, victims))
    const refused = await removeInstances(ec2, stack, instancesIn(victims), force)
    for (const victim of ofKind(instances, victims)) settle(victim, refused.get(victim.id))
  }

  async function removeOthers(victims: readonly Holding[]) {
    const needed = await stillNeeded(ec2, victims, {
      // An instance that should have gone, and would not, keeps all that it had.
      givesUpAddress: (instance) => stackOf(instance) === stack && !left.has(instances.idOf(instance)),
    })
    for (const victim of victims) {
      if (needed.has(victim.id)) {
        settle(victim, needed.get(victim.id))
      } else if (isKeptVolume(victim) && !deleteVolumes) {
        settle(victim, 'it was made to outlive its instance; "down --delete-volumes" removes it', true)
      }
    }
    const free = victims.filter(({ id }) => !left.has(id))
    await unlinkGroups(
      ec2,
      ofKind(securityGroups, free).map(({ resource }) => resource),
    )
    for (const kind of KINDS) await removeEach(ofKind(kind, free))
  }

  for (let round = 1; ; round++) {
    const early = listedBy - performance.now()
    const victims = (await holdingsOf(ec2, stack)).filter((holding) => includes(holding) && !left.has(holding.id))
    if (victims.length === 0 && early <= 0) break
    if (round === MOST_ROUNDS) {
      for (const victim of victims) settle(victim, 'it is still listed; is an "up" running?')
      break
    }
    beforeRemoving?.(victims)
    if (victims.some((victim) => isA(instances, victim) || isA(spotRequests, victim))) await removeCompute(victims)
    // An instance that is not listed yet would hold on to its group and subnet.
    else if (early > 0) await sleep(early + 1, ec2.signal)
    else if (victims.every(({ id }) => removed.has(id))) await sleep(ec2.lagMs / 2, ec2.signal)
    else await removeOthers(victims)
  }
  return { removed: [...removed].filter((id) => !left.has(id)).length, left: [...left.values()] }
}
