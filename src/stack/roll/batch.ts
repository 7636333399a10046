import type { Instance } from '@aws-sdk/client-ec2'
import { instances, isLive, successionsIn } from '../../aws/ec2/instance.ts'
import { NoRoom, type Proposal, type RollFlags, type Rolling } from '../../aws/rolling.ts'
import { stackOf, tagOf } from '../../aws/tags.ts'
import { type Step, TAG } from '../../core/ownership.ts'
import { byName } from '../fleet/view.ts'
import type { Roll } from './roll.ts'
import { turnsDecidedBy } from './turns.ts'

/** A change that a task has made. Under a succession, both instances are still there. */
export interface Made {
  readonly before: Instance
  readonly after: Instance
  readonly isSuccession: boolean
}

/** A roll's part in one run of the file: which changes it makes, and which it leaves for the next run. */
export class Batch implements Rolling {
  readonly flags: RollFlags
  readonly takeTurn = turnsDecidedBy((proposals) => this.#admit(proposals))
  readonly recreates: Rolling['recreates']
  /** These three go by the id of the instance that held the slot. */
  readonly admitted = new Map<string, Step>()
  readonly deferred = new Map<string, Step>()
  readonly made = new Map<string, Made>()
  /** The ids of those whose unfinished change this run has finished. A listing may still show their mark. */
  readonly proven = new Set<string>()

  readonly #roll: Roll
  /** By id, each with the id of the instance that tasks see in its place. */
  readonly #hidden = new Map<string, { readonly instance: Instance; readonly behind: string }>()
  readonly #launches: Promise<unknown>[] = []
  #isShortOfHosts = false

  constructor(roll: Roll, recreates: Rolling['recreates']) {
    this.#roll = roll
    this.flags = roll.options
    this.recreates = recreates
    roll.runs += 1
  }

  /** Learns what an earlier roll left unfinished in a region. */
  enter(found: readonly Instance[]): void {
    this.learn(found)
    if (found.some((each) => isLive(each) && tagOf(each, TAG.rolling))) this.noteGap()
  }

  learn(listed: readonly Instance[]): void {
    const { options, ended } = this.#roll
    const own = listed.filter((each) => stackOf(each) === options.stack && !ended.has(instances.idOf(each)))
    for (const [successor, predecessor] of successionsIn(own)) {
      const isInService = this.successorOf(instances.idOf(predecessor))?.InstanceId === successor.InstanceId
      if (!isInService) this.#hide(successor, predecessor)
    }
  }

  hasChanged = (id: string): boolean => this.#roll.changed.has(id)

  isHidden = (id: string): boolean => this.#hidden.has(id)

  hiddenBeside({ InstanceId }: Instance): Instance[] {
    const beside = [...this.#hidden].filter(([id, { behind }]) => behind === InstanceId && !this.#roll.ended.has(id))
    return beside.map(([, { instance }]) => instance)
  }

  successorOf(id: string): Instance | undefined {
    const made = this.made.get(id)
    return made?.isSuccession ? made.after : undefined
  }

  noteGap(): void {
    this.#isShortOfHosts = true
  }

  noteEnded(terminated: readonly Instance[]): void {
    for (const instance of terminated) this.#roll.ended.add(instances.idOf(instance))
  }

  noteChanged(before: Instance, after: Instance, isSuccession = false): void {
    this.made.set(instances.idOf(before), { before, after, isSuccession })
    this.#roll.changed.add(instances.idOf(after))
  }

  async succeed(predecessor: Instance, launch: () => Promise<Instance>): Promise<Instance | undefined> {
    const launching = launch()
    this.#launches.push(launching)
    const successor = await launching.catch((error) => this.#putOff(instances.idOf(predecessor), error))
    if (!successor) return undefined
    this.#hidden.delete(instances.idOf(successor))
    this.#hide(predecessor, successor)
    this.noteChanged(predecessor, successor, true)
    return successor
  }

  announce(state: 'started' | 'done' | 'stopped'): void {
    const { options, batchesDone, instancesDone, total, batchSize } = this.#roll
    if (options.planning || this.admitted.size === 0) return
    const batch = batchesDone + 1
    const left = total - instancesDone - this.admitted.size
    const batches = batch + (left > 0 ? Math.max(1, Math.ceil(left / batchSize)) : 0)
    const names = [...this.admitted.values()].map(({ name }) => name)
    options.emit({ type: 'roll', stack: options.stack, state, batch, batches, instances: names })
  }

  /** For a plan: the batch in which each instance would change, by id. */
  foreseenBatches(): Map<string, number> {
    const size = this.#roll.batchSize
    const first = this.admitted.size > 0 ? 2 : 1
    const later = [...this.deferred.keys()].map((id, index) => [id, first + Math.floor(index / size)] as const)
    return new Map([...[...this.admitted.keys()].map((id) => [id, 1] as const), ...later])
  }

  async #admit(proposals: readonly Proposal[]): Promise<ReadonlySet<Proposal>> {
    const roll = this.#roll
    const { planning, batchSize } = roll.options
    const inOrder = proposals.toSorted((a, b) => Number(b.isUnderWay) - Number(a.isUnderWay) || byName(a.step, b.step))
    const agreed = await roll.agreedAmong(inOrder)
    // A host that an earlier roll left down or broken counts against the batch, until a run has seen it work.
    const mustProve = this.#isShortOfHosts && batchSize !== undefined && roll.runs === 1
    const size = roll.batchSize
    const due = agreed.filter(({ step, isUnderWay }) => {
      const waits = this.admitted.size >= size || (mustProve && step.downtime !== undefined && !isUnderWay)
      const isDue = this.admitted.has(step.id) || !waits
      const list = isDue ? this.admitted : this.deferred
      list.set(step.id, step)
      if (isDue) this.deferred.delete(step.id)
      return isDue
    })
    if (due.length > 0) this.announce('started')
    return new Set(planning ? agreed : due)
  }

  /** Over the quota, a successor waits for a later batch, if there was room for any. */
  async #putOff(id: string, error: unknown): Promise<undefined> {
    const step = this.admitted.get(id)
    if (!(error instanceof NoRoom && error.isQuota && step)) throw error
    const room = (await Promise.allSettled(this.#launches)).filter(({ status }) => status === 'fulfilled').length
    if (room === 0) {
      error.hint =
        "The account's quota has no room for even one successor beside the instance that it replaces. " +
        'Raise it in Service Quotas, or add --destroy-first, which takes each host down while it is replaced.'
      throw error
    }
    if (room < this.#roll.room) {
      const message = `The account's quota has room for ${room} at a time, so the batches are smaller.`
      this.#roll.options.emit({ type: 'notice', message })
      this.#roll.room = room
    }
    this.admitted.delete(id)
    this.deferred.set(id, step)
    return undefined
  }

  #hide(instance: Instance, shown: Instance): void {
    this.#hidden.set(instances.idOf(instance), { instance, behind: instances.idOf(shown) })
  }
}
