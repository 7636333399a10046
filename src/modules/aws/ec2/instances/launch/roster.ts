import type { Instance } from '@aws-sdk/client-ec2'
import { batchSlotsOf } from '../../../../../aws/ec2/batch-tag.ts'
import { instances, isLive, oldestFirst, slotOf, successionsIn } from '../../../../../aws/ec2/instance.ts'
import { pollerOf, type Sighting } from '../../../../../aws/ec2/poller.ts'
import type { Ownership } from '../../../../../aws/ownership.ts'
import { stackOf } from '../../../../../aws/tags.ts'
import { groupBy } from '../../../../../core/lists.ts'
import { sleep } from '../../../../../core/sleep.ts'
import type { Aws } from '../../../aws-module.ts'
import { plannedMatching } from './planned.ts'

/** An instance takes an hour to drop out of listings, so one this young that is missing is far more likely just late. */
export const isRecent = ({ LaunchTime }: Instance): boolean => Date.now() - (LaunchTime?.getTime() ?? 0) < 10 * 60_000

/** One listing of a stack's instances, by slot. */
export class Roster {
  readonly byId: ReadonlyMap<string, Instance>
  /** By `performance.now()`. */
  readonly askedAt: number
  readonly #bySlot: ReadonlyMap<string, Instance[]>
  readonly #byToken: ReadonlyMap<string | undefined, Instance[]>
  readonly #successions: ReadonlyMap<Instance, Instance>

  constructor(all: readonly Instance[], askedAt: number) {
    this.askedAt = askedAt
    this.byId = new Map(all.map((each) => [instances.idOf(each), each]))
    this.#bySlot = groupBy(all.filter(isLive).sort(oldestFirst), slotOf)
    this.#byToken = groupBy(all, ({ ClientToken }) => ClientToken)
    this.#successions = successionsIn(all)
  }

  holderOf(slot: string): Instance | undefined {
    return this.#bySlot.get(slot)?.find((each) => !this.#successions.has(each))
  }

  /** Oldest first. There are several only after two rolls at once. */
  successorsOf(holder: Instance): Instance[] {
    const beside = this.#bySlot.get(slotOf(holder)) ?? []
    return beside.filter((each) => this.#successions.get(each)?.InstanceId === holder.InstanceId)
  }

  launchedWith(token: string): readonly Instance[] {
    return this.#byToken.get(token) ?? []
  }

  /** The slots that a recent batch was launched for, and in which none of its instances is listed. */
  unlistedSlots(): Set<string> {
    const slots = [...this.#byToken.values()].flatMap((batch) => {
      const listed = new Set(batch.map(slotOf))
      return batch[0] && isRecent(batch[0]) ? batchSlotsOf(batch[0]).filter((slot) => !listed.has(slot)) : []
    })
    return new Set(slots)
  }
}

const rosters = new WeakMap<Sighting, Roster>()

/** A listing can be behind what this run has terminated, and a plan goes on as if its steps had been taken. */
export function rosterIn(aws: Aws, stack: Ownership, seen: Sighting): Roster {
  const asEnded = (each: Instance): Instance =>
    stack.hasEnded(instances.idOf(each)) ? { ...each, State: { Name: 'terminated' } } : each
  const listed = () => [...seen.instances.values()].filter((each) => stackOf(each) === stack.stack).map(asEnded)
  if (aws.task.check) return new Roster([...listed(), ...plannedMatching(aws, [])], seen.askedAt)
  const roster = rosters.get(seen) ?? new Roster(listed(), seen.askedAt)
  rosters.set(seen, roster)
  return roster
}

/** The stack's instances as they are now, or at a later moment. Launches that overlap share the one call. */
export async function takeRoster(aws: Aws, stack: Ownership, notBefore = 0): Promise<Roster> {
  const { signal } = aws.ec2
  if (notBefore > performance.now()) await sleep(notBefore - performance.now(), signal)
  return pollerOf(aws.ec2).watch({ stack: stack.stack, signal, decide: (seen) => rosterIn(aws, stack, seen) })
}
