import type { ResourceKind } from './resource-kind.ts'
import type { Tagged } from './tags.ts'

/** What a run's AWS tasks tell the tasks after them. */
export class Ledger {
  /** What check mode or `plan` would have created, by id. A dry run has `check_mode: true` of its own. */
  readonly planned = new Map<string, { kind: ResourceKind; resource: Tagged; dryRun: boolean }>()
  /** The last ordinal given out for each slot name: to instances, and to what only its task identifies. */
  readonly ordinals = { instances: new Map<string, number>(), others: new Map<string, number>() }
  /** By the task's invocation, so that a call that `until` repeats keeps its slots. */
  readonly claimedSlots = new WeakMap<object, string[]>()
  /** What earlier tasks launched under a Name, and where those tasks stand. */
  readonly launches = new Map<string, { readonly place: string; readonly slots: string[] }>()
}
