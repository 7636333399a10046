import { isGuessing } from '../computing/guess.ts'
import { Interrupted, MusterError, type Problem } from '../core/errors.ts'
import type { Counters } from '../core/events.ts'
import { authored } from '../core/value.ts'
import type { Include, Task } from '../playbook/model.ts'
import { lossesTolerated, runPlay } from './plays/play.ts'
import type { Run, RunRequest, Sequel } from './run-state.ts'
import { HostRecords } from './variables/host-records.ts'

export interface RunResult {
  /** Hosts on which a task failed and was not rescued or ignored. */
  readonly failed: readonly string[]
  readonly unreachable: readonly string[]
  /** The unreachable hosts are within `--tolerate-unreachable`. */
  readonly tolerated: boolean
  /** Hosts that were taken out of the run by another's failure. */
  readonly stopped: readonly string[]
  /** Nothing was cut short by `--limit`, tags, `--start-at-task`, a failure or an early end. */
  readonly whole: boolean
  /** Skipped or forgiven for some host or item, or never reached. */
  readonly skipped: readonly (Task | Include)[]
  readonly counters: ReadonlyMap<string, Counters>
  /** What ended the run before its time. */
  readonly endedBy: Interrupted | MusterError | undefined
  readonly sequel: Sequel
}

export function startRun(request: RunRequest): Run {
  const { limit, onlyHosts, tags, skipTags, startAtTask } = request.options
  const { ansibleManaged } = request.config
  const warned = new Set<string>()
  return {
    ...request,
    hosts: new HostRecords(),
    jobs: new Map(),
    stats: { run: new Map(), hosts: new Map() },
    configured: new Map(ansibleManaged === undefined ? [] : [['ansible_managed', authored(ansibleManaged)]]),
    targeted: new Set(),
    registered: new Map(),
    skipped: new Set(),
    unreached: new Set(),
    seeking: startAtTask,
    whole: !limit && !onlyHosts && !startAtTask && skipTags.length === 0 && tags.includes('all'),
    tasksStarted: request.sequel?.tasksStarted ?? 0,
    answers: request.sequel?.answers ?? new Map(),
    warn(problem: Problem) {
      if (isGuessing()) return
      const key = `${problem.at?.file}:${problem.at?.line}:${problem.message}`
      if (!warned.has(key)) request.emit({ type: 'problem', problem })
      warned.add(key)
    },
  }
}

export async function runPlaybooks(request: RunRequest): Promise<RunResult> {
  const run = startRun(request)
  let endedBy: RunResult['endedBy']
  try {
    await runPlays(run)
  } catch (error) {
    if (!(error instanceof Interrupted || error instanceof MusterError)) throw error
    endedBy = error
  } finally {
    // Leaving one of these behind would leave its work half done.
    for (const job of run.jobs.values()) if (job.kind === 'carried') await job.done
  }
  if (run.stats.run.size + run.stats.hosts.size > 0) {
    run.emit({ type: 'custom-stats', ...run.stats, shown: run.config.showCustomStats })
  }
  const failed = run.hosts.where((host) => host.hasFailed)
  const unreachable = run.hosts.where((host) => host.trouble === 'unreachable')
  const stopped = run.hosts.where((host) => host.trouble === 'stopped')
  const whole = run.whole && !endedBy && failed.length + unreachable.length + stopped.length === 0
  return {
    failed,
    unreachable,
    tolerated: lossesTolerated(run),
    stopped,
    whole,
    skipped: [...new Set([...run.skipped, ...run.unreached])],
    counters: run.hosts.counters,
    endedBy,
    sequel: { tasksStarted: run.tasksStarted, answers: run.answers },
  }
}

async function runPlays(run: Run): Promise<void> {
  for (const play of run.playbooks.flatMap((playbook) => playbook.plays)) {
    run.signal.throwIfAborted()
    if (run.isNeedless?.(play)) continue
    if ((await runPlay(run, play)) === 'end-run') return
  }
  if (run.seeking !== undefined) {
    const hint = 'See the names with --list-tasks. A task inside include_tasks or include_role cannot be started at.'
    run.warn({ severity: 'warning', message: `no task is named "${run.seeking}", so nothing ran`, hint })
  }
}
