import { MusterError } from '../../core/errors.ts'
import type { Scope } from '../../jinja/scope.ts'
import type { Task } from '../../playbook/model.ts'
import { NOTHING_FOLLOWS } from '../ahead/following.ts'
import { enter, type Frame } from '../plays/frame.ts'
import { announce } from '../plays/heading.ts'
import { booleanKeyword, numberKeyword } from '../plays/keywords.ts'
import type { Stage } from '../plays/stage.ts'
import { scopeOf } from '../variables/scope.ts'
import type { TaskSite } from './call.ts'
import { type CallResult, failedCall } from './call-result.ts'
import { inTurns } from './concurrency.ts'
import { carryOut, plan, withKeywords } from './item.ts'
import { runLoop } from './loop.ts'
import { record } from './record.ts'
import { reportEnding, settle } from './settle.ts'

/** How many hosts work at once unless `forks` says otherwise. */
const MOST_HOSTS = 1000

/** The keywords that concern all hosts of a step. The first host's variables decide them. */
export function acrossHosts({ run, lockstep }: Stage, { keywords }: Frame, scope: Scope) {
  const once = booleanKeyword('run_once', keywords.run_once, scope) ?? false
  const fatal = booleanKeyword('any_errors_fatal', keywords.any_errors_fatal, scope) ?? run.config.anyErrorsFatal
  const throttle = numberKeyword('throttle', keywords.throttle, scope) || MOST_HOSTS
  const width = Math.max(1, Math.floor(Math.min(throttle, run.options.forks ?? MOST_HOSTS)))
  return { once: once && lockstep, fatal: fatal && lockstep, width }
}

/** Runs one task on the hosts, and gives those on which it failed. */
export async function runTask(
  stage: Stage,
  step: Task,
  hosts: readonly string[],
  around: Frame,
  following = NOTHING_FOLLOWS,
): Promise<Set<string>> {
  const frame = enter(around, step)
  const firstScope = scopeOf(stage, frame, hosts[0])
  const { once, fatal, width } = placed(step, () => acrossHosts(stage, frame, firstScope))
  const { module } = step.action
  const single = once || (typeof module === 'string' && stage.run.registry.findModule(module)?.oncePerBatch === true)
  const workers = single ? hosts.slice(0, 1) : hosts
  const heading = announce(stage, step, frame, workers, firstScope)
  const endings = await inTurns(stage.turns(step, width), workers, async (host) => {
    stage.run.signal.throwIfAborted()
    const started = performance.now()
    const site: TaskSite = { stage, step, frame, heading, host, following, shells: new Map() }
    stage.ahead.begin(host)
    const call = await runOnHost(site)
    stage.ahead.end(host, step)
    const ending = reportEnding(site, call, performance.now() - started)
    record(site, call, once ? stage.remaining(stage.batch) : [host])
    return ending
  })
  const failed = settle(stage, step, frame, hosts, endings, fatal || (single && stage.lockstep))
  if (single && frame.rescuable) for (const host of failed) if (host !== workers[0]) stage.pastRescue.add(host)
  return failed
}

async function runOnHost(site: TaskSite): Promise<CallResult> {
  const { stage, step, frame, host } = site
  const scope = scopeOf(stage, frame, host)
  try {
    return await (step.loop ? runLoop(site, step.loop, scope) : carryOut(site, await plan(site, scope)))
  } catch (error) {
    return withKeywords(site, scope, failedCall(stage.run, error, step))
  }
}

function placed<T>(step: Task, read: () => T): T {
  try {
    return read()
  } catch (error) {
    if (error instanceof MusterError) error.at ??= step.at
    throw error
  }
}
