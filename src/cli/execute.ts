import type { Cloud } from '../aws/cloud.ts'
import { EXIT, type ExitCode, Interrupted, messageOf, problemOf } from '../core/errors.ts'
import { type Emit, type Timing, warningEvent } from '../core/events.ts'
import { type RunResult, runPlaybooks } from '../engine/run.ts'
import type { RunOptions, RunRequest, Sequel } from '../engine/run-state.ts'
import { stopwatch } from '../report/timing.ts'
import type { Invocation } from './invocation.ts'
import { hostsToRetry, lastRunFile, saveLastRun } from './last-run.ts'
import type { Prepared } from './prepare.ts'
import { type RunMode, runRequest } from './run-request.ts'

export interface RunOutcome extends Pick<RunResult, 'whole' | 'skipped' | 'counters'> {
  readonly exit: ExitCode
  readonly timing: Timing
  readonly handOn?: HandedOn
}

/** What a run leaves for the next one of the same command. */
interface HandedOn {
  readonly clock: ReturnType<typeof stopwatch>
  readonly options: RunOptions
  readonly sequel: Sequel
}

export interface Execution extends Pick<RunRequest, 'isNeedless'> {
  readonly mode: RunMode
  readonly cloud: Cloud
  /** The stack's folder. A function is asked only when it is needed, since a stack learns its account as it runs. */
  readonly stateFolder?: string | (() => Promise<string | undefined>) | undefined
  readonly earlier?: HandedOn | undefined
  /** Has the last word before the first play. */
  beforePlays?(request: RunRequest): Promise<void>
}

/** Runs the plays and prints the recap. An interrupt, or an error that ends the run, comes back as the exit code. */
export async function execute(prepared: Prepared, invocation: Invocation, execution: Execution): Promise<RunOutcome> {
  const { mode, cloud, stateFolder, earlier, isNeedless } = execution
  const clock = earlier?.clock ?? stopwatch()
  const emit: Emit = (event) => {
    clock.emit(event)
    invocation.emit(event)
  }
  const lastRun = async () =>
    lastRunFile(prepared, typeof stateFolder === 'function' ? await stateFolder() : stateFolder)
  const onlyHosts = prepared.flags['retry-failed']
    ? (earlier?.options.onlyHosts ?? hostsToRetry(await lastRun()))
    : undefined
  if (onlyHosts?.size === 0) {
    emit({
      type: 'notice',
      message: 'Nothing to retry: no failed or lost host is on record for these playbooks and inventories.',
    })
    return { exit: EXIT.done, whole: false, skipped: [], counters: new Map(), timing: clock.read() }
  }
  const setting = { mode, cloud, onlyHosts, connectionDefaults: earlier?.options.connectionDefaults }
  const request = {
    ...(await runRequest(prepared, { ...invocation, emit }, setting)),
    sequel: earlier?.sequel,
    isNeedless,
  }
  await execution.beforePlays?.(request)
  const result = await runPlaybooks(request).finally(() => request.connections.close())
  const { endedBy, counters } = result
  if (endedBy && !(endedBy instanceof Interrupted)) emit({ type: 'problem', problem: problemOf(endedBy) })
  emit({ type: 'recap', hosts: counters })
  try {
    if (!request.options.check && !endedBy) saveLastRun(await lastRun(), result)
  } catch (error) {
    const message = `--retry-failed will not know of this run: ${messageOf(error)}`
    emit(warningEvent(message))
  }
  const handOn = { clock, options: request.options, sequel: result.sequel }
  return { ...result, exit: exitOf(result), timing: clock.read(), handOn }
}

function exitOf({ endedBy, failed, unreachable, tolerated, stopped }: RunResult): ExitCode {
  if (endedBy instanceof Interrupted) return EXIT[endedBy.signal]
  if (failed.length > 0) return EXIT.failed
  if (endedBy) return EXIT.badInput
  if (unreachable.length > 0 && (!tolerated || stopped.length > 0)) return EXIT.unreachable
  return stopped.length > 0 ? EXIT.failed : EXIT.done
}
