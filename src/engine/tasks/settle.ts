import type { Outcome, TaskHeading, TaskReport } from '../../core/events.ts'
import { isTrouble } from '../../core/events.ts'
import { toDict } from '../../core/value.ts'
import type { Frame } from '../plays/frame.ts'
import { label, numberKeyword } from '../plays/keywords.ts'
import type { Stage } from '../plays/stage.ts'
import type { Placed } from '../plays/walk.ts'
import { scopeOf } from '../variables/scope.ts'
import { type CallResult, outcomeOf, says } from './call-result.ts'

/** One step on one host. */
export interface Place<Step = Placed['step']> {
  readonly stage: Stage
  readonly step: Step
  readonly frame: Frame
  readonly heading: TaskHeading
  readonly host: string
}

export interface Ending {
  readonly host: string
  readonly outcome: Outcome
  readonly call: CallResult
}

export function reportOf({ heading, host }: Place, call: CallResult): TaskReport {
  const { result, delegate, hidden } = call
  const report = { task: heading, host, delegate, outcome: outcomeOf(result) }
  if (!hidden) {
    return { ...report, result, shown: call.shown ?? false, differences: call.differences ?? [], problem: call.problem }
  }
  const censored = toDict({ censored: 'hidden, because this task has no_log', changed: says(result, 'changed') })
  return { ...report, result: censored, shown: false, differences: [] }
}

/** Emits how a step ended on a host. */
export function reportEnding(place: Place, call: CallResult, milliseconds = 0): Ending {
  const report = reportOf(place, call)
  const { outcome } = report
  const rescued = outcome === 'failed' && place.frame.rescuable ? 'rescued' : undefined
  const excuse = isTrouble(outcome) && call.forgiven ? 'ignored' : rescued
  place.stage.run.emit({ type: 'task-finished', ...report, looped: Boolean(call.items?.length), excuse, milliseconds })
  return { host: place.host, outcome, call }
}

/**
 * Once all hosts have ended a step: counts the endings, takes hosts out of the play, and gives those that failed.
 * With `fatal`, one host's trouble fails every host of the batch.
 */
export function settle(
  stage: Stage,
  step: Placed['step'],
  frame: Frame,
  hosts: readonly string[],
  endings: readonly Ending[],
  fatal: boolean,
): Set<string> {
  const failed = new Set<string>()
  for (const ending of endings) {
    if (count(stage, frame, ending) === 'failed') failed.add(ending.host)
    if (failed.has(ending.host) && frame.rescuable) describeFailure(stage, step, frame, ending)
  }
  if (fatal && endings.some(({ outcome, call }) => isTrouble(outcome) && !call.forgiven)) {
    const here = new Set(hosts)
    for (const host of stage.remaining(stage.batch).filter((other) => !failed.has(other))) {
      if (here.has(host)) failed.add(host)
      else if (frame.rescuable) continue
      else stage.doomed.add(host)
      if (!frame.rescuable) takeOut(stage, host, 'stopped')
    }
    if (!frame.rescuable) stage.run.emit({ type: 'play-stopped', reason: 'no-hosts-left' })
  }
  // Stopping here would cut off the clean-up. Ansible, too, lets such a failure pass.
  if (failed.size > 0 && !frame.beforeAlways) enforceMaxFailures(stage)
  return failed
}

function count(stage: Stage, frame: Frame, { host, outcome, call }: Ending): 'failed' | 'goes-on' | 'lost' {
  const { hosts } = stage.run
  if (outcome === 'skipped') {
    hosts.count(host, 'skipped')
    return 'goes-on'
  }
  stage.tasksRun.set(host, (stage.tasksRun.get(host) ?? 0) + 1)
  if (!isTrouble(outcome) || call.forgiven) {
    hosts.count(host, 'ok')
    if (says(call.result, 'changed')) hosts.count(host, 'changed')
    if (isTrouble(outcome)) hosts.count(host, 'ignored')
    return 'goes-on'
  }
  const rescued = outcome === 'failed' && frame.rescuable
  hosts.count(host, rescued && !call.neverRescued ? 'rescued' : outcome)
  // Losing the host at a later item does not undo an earlier one's failure.
  const itemFailed = call.items?.some((item) => outcomeOf(item.result) === 'failed' && !item.forgiven)
  if (outcome === 'unreachable' && itemFailed) hosts.of(host).hasFailed = true
  if (!rescued) takeOut(stage, host, outcome)
  return outcome === 'failed' ? 'failed' : 'lost'
}

export function takeOut(stage: Stage, host: string, trouble: 'failed' | 'stopped' | 'unreachable'): void {
  const record = stage.run.hosts.of(host)
  // A host that is lost in an `always` block has still failed.
  record.hasFailed ||= trouble === 'failed'
  record.trouble = trouble
  if (trouble !== 'unreachable') stage.failures.add(host)
  stage.remove(host)
}

function describeFailure(stage: Stage, step: Placed['step'], frame: Frame, { host, call }: Ending): void {
  const scope = scopeOf(stage, frame, host)
  const action = step.kind === 'task' ? label(step.action.module, scope) : step.kind
  const { set } = stage.run.hosts.of(host)
  set.set('ansible_failed_task', toDict({ name: label(step.name, scope) ?? '', action, args: call.args ?? {} }))
  set.set('ansible_failed_result', call.result)
}

function enforceMaxFailures(stage: Stage): void {
  const { play, frame, batch, failures } = stage
  const limit = numberKeyword('max_fail_percentage', play.maxFailPercentage, scopeOf(stage, frame, undefined))
  if (limit === undefined || !stage.lockstep || (failures.size / batch.length) * 100 <= limit) return
  for (const host of stage.remaining(batch)) takeOut(stage, host, 'stopped')
  stage.ending = 'run'
  stage.run.emit({ type: 'play-stopped', reason: 'no-hosts-left' })
}
