import type { Proposal, RollFlags } from '../../aws/rolling.ts'
import type { Emit } from '../../core/events.ts'
import type { BatchSize } from './batch-size.ts'

export interface RollOptions extends RollFlags {
  readonly stack: string
  /** All at once, without it. */
  readonly batchSize: BatchSize | undefined
  /** A plan goes through the file once, as if every change were made. */
  readonly planning: boolean
  /** Lists the changes, and says whether they may be made. */
  ask(proposals: readonly Proposal[]): Promise<boolean>
  readonly emit: Emit
}

/** What one command remembers from batch to batch. Each batch is a run of the whole file, which learns the rest afresh. */
export class Roll {
  readonly options: RollOptions
  /** The instances that the user was asked about, by id, with the answer. */
  readonly answers = new Map<string, boolean>()
  /** The ids of the instances that this command has launched or resized. */
  readonly changed = new Set<string>()
  /** The ids of what it has terminated, or as a plan would have removed. */
  readonly ended = new Set<string>()
  /** The ids of those whose successors have been given a second run in which to become hosts. */
  readonly retried = new Set<string>()
  runs = 0
  batchesDone = 0
  instancesDone = 0
  /** As many successors as the account's quota has had room for. */
  room = Number.POSITIVE_INFINITY

  constructor(options: RollOptions) {
    this.options = options
  }

  /** How many instances are to change, as far as the tasks so far have shown. */
  get total(): number {
    return [...this.answers.values()].filter(Boolean).length
  }

  get batchSize(): number {
    return Math.min(this.room, this.options.batchSize?.(this.total) ?? Number.POSITIVE_INFINITY)
  }

  /** Those that the user agrees to. Nobody is asked twice about one instance. */
  async agreedAmong(proposals: readonly Proposal[]): Promise<Proposal[]> {
    const fresh = proposals.filter(({ step }) => !this.answers.has(step.id))
    const answer = fresh.length > 0 && (await this.options.ask(fresh))
    for (const { step } of fresh) this.answers.set(step.id, answer)
    return proposals.filter(({ step }) => this.answers.get(step.id))
  }
}
