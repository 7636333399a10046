import { instances, isLive } from '../../aws/ec2/instance.ts'
import { ec2Service } from '../../aws/ec2/service.ts'
import { spotRequests } from '../../aws/ec2/spot-request.ts'
import { targetGroups } from '../../aws/elb/target-group.ts'
import type { Registration } from '../../aws/elb/targets.ts'
import { stackOf } from '../../aws/tags.ts'
import { allSettled } from '../../core/all-settled.ts'
import { MusterError } from '../../core/errors.ts'
import type { Emit } from '../../core/events.ts'
import { warningEvent } from '../../core/events.ts'
import { sleep } from '../../core/sleep.ts'
import type { Leftover } from '../../core/stack-events.ts'
import { removalOrder } from '../kinds.ts'
import { listOwned } from '../listing.ts'
import {
  instancesIn,
  isA,
  isGuarded,
  type OwnedResource,
  ofKind,
  PROTECTED,
  parentOf,
  rowOf,
  whyKept,
} from '../owned.ts'
import type { StackRegion } from '../regions.ts'
import { drain, registrationsIn } from '../traffic.ts'
import { stillInUse } from './in-use.ts'
import { removeInstances } from './instances.ts'
import { removeResource } from './resource.ts'

export interface Teardown {
  readonly stack: string
  /** Which of the stack's resources are to go. */
  includes(each: OwnedResource): boolean
  /** Told of what is about to go, each time that a listing is acted on. */
  beforeRemoving?(victims: readonly OwnedResource[]): void
  /** The moment, by `performance.now()`, from which a listing shows everything that is meant. */
  readonly listedBy: number
  /** Lift termination protection, and disregard `protect`. */
  readonly force: boolean
  readonly deleteVolumes: boolean
  /** Whether instances leave their load balancers first. Under `must`, one that cannot is left running. */
  readonly drains?: 'must' | 'if able'
  readonly emit: Emit
}

export interface Removal {
  readonly removed: number
  readonly left: Leftover[]
}

const MOST_ROUNDS = 8

/** Removes a stack's resources from one region, and lists again until a listing shows that they are gone. */
export async function tearDown(
  region: StackRegion,
  { stack, includes, beforeRemoving, listedBy, force, deleteVolumes, drains, emit }: Teardown,
): Promise<Removal> {
  const { session } = region
  const removed = new Set<string>()
  const left = new Map<string, Leftover>()

  function settle(each: OwnedResource, reason: string | undefined, intended = false) {
    if (reason !== undefined) left.set(each.id, { ...rowOf(each), reason, intended })
    else if (!removed.has(each.id)) emit({ type: 'removed', ...rowOf(each) })
    if (reason === undefined) removed.add(each.id)
  }

  async function removeEach(victims: readonly OwnedResource[]) {
    await allSettled(victims.map(async (victim) => settle(victim, await removeResource(session, victim))))
  }

  async function drainAll(meant: readonly OwnedResource[]) {
    const leaving = ofKind(instances, meant).filter(({ id, resource }) => !left.has(id) && isLive(resource))
    try {
      // A group that goes too has no traffic to keep.
      const stays = ({ group }: Registration) => !meant.some(({ id }) => id === targetGroups.idOf(group))
      await drain(session, (await registrationsIn(region, instancesIn(leaving))).filter(stays), emit)
    } catch (error) {
      if (!(error instanceof MusterError)) throw error
      if (drains === 'must') for (const each of leaving) settle(each, `it could not be drained: ${error.message}`)
      else emit(warningEvent(`instances are terminated without being drained: ${error.message}`))
    }
  }

  async function removeCompute(meant: readonly OwnedResource[]) {
    for (const guarded of force ? [] : meant.filter(isGuarded)) settle(guarded, PROTECTED)
    if (drains) await drainAll(meant)
    const victims = meant.filter(({ id }) => !left.has(id))
    // First, or a persistent request would launch a successor.
    await removeEach(ofKind(spotRequests, victims))
    const refused = await removeInstances(session.api(ec2Service), stack, instancesIn(victims), force)
    for (const victim of ofKind(instances, victims)) settle(victim, refused.get(victim.id))
  }

  async function removeOthers(victims: readonly OwnedResource[], owned: readonly OwnedResource[]) {
    const inUse = await stillInUse(session, victims, {
      owned,
      // One that should have gone, and would not, keeps all that it had.
      givesUp: ({ id, resource }) => stackOf(resource) === stack && !left.has(id),
    })
    for (const victim of victims) {
      const kept = deleteVolumes ? undefined : whyKept(victim)
      if (inUse.has(victim.id)) settle(victim, inUse.get(victim.id))
      else if (kept !== undefined) settle(victim, kept, true)
    }
    for (const kind of removalOrder()) {
      const free = ofKind(kind, victims).filter(({ id }) => !left.has(id))
      if (free.length === 0) continue
      await kind.unlink?.(
        session,
        free.map(({ resource }) => resource),
      )
      await removeEach(free)
    }
  }

  for (let round = 1; ; round++) {
    const early = listedBy - performance.now()
    const owned = await listOwned(region, stack)
    const meant = owned.filter(includes)
    const meantIds = new Set<string | undefined>(meant.map(({ id }) => id))
    // A part goes with its parent, or stays with it.
    const victims = meant.filter((each) => !left.has(each.id) && !meantIds.has(parentOf(each)))
    if (victims.length === 0 && early <= 0) break
    if (round === MOST_ROUNDS) {
      for (const victim of victims) settle(victim, 'it is still listed; is an "up" running?')
      break
    }
    beforeRemoving?.(victims)
    if (victims.some((victim) => isA(instances, victim) || isA(spotRequests, victim))) await removeCompute(victims)
    // An instance that is not listed yet would hold on to its group and subnet.
    else if (early > 0) await sleep(early + 1, session.signal)
    else if (victims.every(({ id }) => removed.has(id))) await sleep(session.lagMs / 2, session.signal)
    else await removeOthers(victims, owned)
  }
  return { removed: [...removed].filter((id) => !left.has(id)).length, left: [...left.values()] }
}
