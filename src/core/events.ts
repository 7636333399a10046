import type { Position, Problem } from './errors.ts'
import type { StackEvent } from './stack-events.ts'
import type { Dict, Value } from './value.ts'

export type Outcome = 'ok' | 'changed' | 'failed' | 'unreachable' | 'skipped'

export const isTrouble = (outcome: Outcome): outcome is 'failed' | 'unreachable' =>
  outcome === 'failed' || outcome === 'unreachable'

export const COUNTERS = ['ok', 'changed', 'unreachable', 'failed', 'skipped', 'rescued', 'ignored'] as const
export type Counters = Record<(typeof COUNTERS)[number], number>

export const noCounts = () => Object.fromEntries(COUNTERS.map((name) => [name, 0])) as Counters

export interface TaskHeading {
  /** Tells apart each start of a task within a run. */
  readonly id: number
  /** With its role in front, as in `nginx : reload`. */
  readonly name: string
  readonly module: string
  readonly handler: boolean
  readonly at: Position
}

/** A change as `--diff` shows it: the two texts, or a note such as "binary file". */
export type Difference =
  { readonly path?: string; readonly before: string; readonly after: string } | { readonly note: string }

export interface TaskReport {
  readonly task: TaskHeading
  readonly host: string
  readonly delegate?: string | undefined
  readonly outcome: Outcome
  /** Already censored if the task has `no_log`. */
  readonly result: Dict
  /** The result is the point of the task, as with `debug`, so it is shown at any verbosity. */
  readonly shown: boolean
  readonly differences: readonly Difference[]
  /** The place and the way out, for a failure that muster can explain. */
  readonly problem?: Problem | undefined
}

/** Where the time went. */
export interface Timing {
  readonly type: 'timing'
  readonly milliseconds: number
  readonly longest: readonly { readonly name: string; readonly milliseconds: number }[]
}

/** What `set_stats` has kept. */
export interface CustomStats {
  readonly run: Dict
  readonly hosts: Map<string, Dict>
}

export type RunEvent =
  | Timing
  | { readonly type: 'problem'; readonly problem: Problem }
  /** A line for the user that is neither a result nor a problem. */
  | { readonly type: 'notice'; readonly message: string }
  | { readonly type: 'play-started'; readonly name: string; readonly hosts: readonly string[]; readonly check: boolean }
  | { readonly type: 'play-stopped'; readonly reason: 'no-hosts-matched' | 'no-hosts-left' }
  | { readonly type: 'task-started'; readonly task: TaskHeading; readonly hosts: readonly string[] }
  /** What a slow task is waiting for. */
  | { readonly type: 'task-waiting'; readonly task: TaskHeading; readonly host: string; readonly message: string }
  /** What a command has printed since the last of these: whole lines, cut where no secret is. */
  | {
      readonly type: 'task-output'
      readonly task: TaskHeading
      readonly host: string
      readonly stream: 'stdout' | 'stderr'
      readonly text: string
    }
  | { readonly type: 'task-retrying'; readonly task: TaskHeading; readonly host: string; readonly retriesLeft: number }
  /** `label` is `loop_control.label` where there is one, and else the whole item. */
  | ({ readonly type: 'item-finished'; readonly label: Value; readonly labelled: boolean } & TaskReport)
  | ({
      readonly type: 'task-finished'
      readonly looped: boolean
      /** How a failed or unreachable outcome was excused. */
      readonly excuse?: 'ignored' | 'rescued' | undefined
      readonly milliseconds: number
    } & TaskReport)
  | { readonly type: 'included'; readonly what: string; readonly hosts: readonly string[]; readonly label?: Value }
  /** Just before the recap, if there are any. `shown` is `show_custom_stats`. */
  | ({ readonly type: 'custom-stats'; readonly shown: boolean } & CustomStats)
  | { readonly type: 'recap'; readonly hosts: ReadonlyMap<string, Counters> }

export type Event = RunEvent | StackEvent
export type Emit = (event: Event) => void

export const warningEvent = (message: string, hint?: string): Event => ({
  type: 'problem',
  problem: { severity: 'warning', message, hint },
})
