// A roll as the modules see it. They propose changes to instances that exist, and the roll says which to make now.
import type { Instance } from '@aws-sdk/client-ec2'
import { TaskFailure } from '../core/errors.ts'
import type { Step } from '../core/ownership.ts'

/** A replacement or a resize of one instance. */
export interface Proposal {
  readonly step: Step
  /** The successors of an earlier roll that are no longer what the file says, and go first. */
  readonly discards: readonly Step[]
  /** An earlier roll began on this slot. */
  readonly isUnderWay: boolean
}

/** One task's part in deciding what changes. Tasks that overlap, as a loop's items do, decide together. */
export interface Turn {
  /** Call it once the changes are known to be possible. Gives those of this batch: none if a task beside it failed. */
  propose(proposals: readonly Proposal[]): Promise<ReadonlySet<Proposal>>
  /** The task has nothing to propose, or has failed. Only the first word of a task counts. */
  pass(outcome: 'ok' | 'failed'): void
}

export interface RollFlags {
  readonly replace: boolean
  readonly resize: boolean
  /** `--replace`, `--resize` or `--recreate` is given. */
  readonly changesHosts: boolean
  readonly destroyFirst: boolean
  readonly force: boolean
}

/** EC2 refused every way to launch. */
export class NoRoom extends TaskFailure {
  isQuota = false
}

export interface Rolling {
  readonly flags: RollFlags
  /** Call it as a task starts, before anything is awaited. */
  takeTurn(): Turn
  /** Whether `--recreate` names the instance's host. */
  recreates(instance: Instance): boolean
  /** A roll changes a slot once, even if the file's words come out differently each time. */
  hasChanged(id: string): boolean
  /** Takes note of the successors among these. A roll elsewhere, or one just killed, may have added some since the start. */
  learn(listed: readonly Instance[]): void
  /** Of the two instances of a slot, tasks see the successor if this batch has it, and else the predecessor. */
  isHidden(id: string): boolean
  hiddenBeside(instance: Instance): Instance[]
  /** The successor that an earlier task of this batch gave the instance. */
  successorOf(id: string): Instance | undefined
  /** Some slot was found empty, so the stack is short of a host already. */
  noteGap(): void
  /** Gives nothing if the successor has to wait for a later batch, because the quota had room only for others. */
  succeed(predecessor: Instance, launch: () => Promise<Instance>): Promise<Instance | undefined>
  noteEnded(terminated: readonly Instance[]): void
  /** The instance was resized, or terminated and replaced by another. */
  noteChanged(before: Instance, after: Instance): void
}
