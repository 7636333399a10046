import { TimedOut, TimeLimit } from '../../computing/time-limit.ts'
import { CannotAsk } from '../../connection/known-instances.ts'
import { sleep } from '../../core/sleep.ts'
import type { Condition, Dict, Raw } from '../../core/value.ts'
import { holds } from '../../jinja/index.ts'
import { type Scope, withVariables } from '../../jinja/scope.ts'
import type { ModuleResult, Observed } from '../../modules/sdk/module.ts'
import { numberKeyword } from '../plays/keywords.ts'
import { runInBackground } from './background.ts'
import type { Call, TaskSite } from './call.ts'
import { type CallResult, completed, failedCall, says, skippedCall } from './call-result.ts'
import { computeWithin, runWithin, timeLimit, timeLimitIfKnown } from './timeout.ts'

/** The scope in which a task's conditions see its own result, and the facts that came with it. */
export function afterCall(site: TaskSite, scope: Scope, { result, sets }: CallResult): Scope {
  const seen = new Map<string, Raw>(sets?.variables)
  const facts = result.get('ansible_facts')
  if (!sets && facts instanceof Map) for (const [name, value] of facts) seen.set(String(name), value)
  if (site.step.register) seen.set(site.step.register, result)
  return withVariables(scope, seen)
}

/** What the first attempt at a call takes over. */
export interface HeadStart {
  /** Its look at the host. */
  readonly observed?: Promise<Observed> | undefined
  /** What `when` and the arguments have left of its time. */
  readonly limit?: TimeLimit | undefined
}

/** Runs a call, again and again if `until` or `retries` asks. Each attempt has the whole `timeout`. */
export async function runCall(site: TaskSite, call: Call, first: HeadStart): Promise<CallResult> {
  const { stage, step, heading, host } = site
  const { run } = stage
  const retries = Math.max(0, numberKeyword('retries', step.retries, call.scope) ?? (step.until.length > 0 ? 3 : 0))
  for (let attempts = 1; ; attempts++) {
    const { observed, limit }: HeadStart = attempts === 1 ? first : { limit: timeLimitIfKnown(site, call.scope) }
    const ended = await attempt(site, call, { observed, limit })
    const { result } = ended
    if (says(result, 'unreachable') || result.has('skipped')) return ended
    if (retries > 0) result.set('attempts', attempts)
    // `failed_when` and `until` have their say about a module that timed out, too.
    const left = limit?.isUp ? new TimeLimit(limit.seconds) : limit
    const all = (conditions: readonly Condition[]) => {
      // Templates remember what they saw in a dictionary, so each condition gets the result as it now stands.
      const scope = afterCall(site, call.scope, { ...ended, result: new Map(result) })
      return computeWithin(left, () => conditions.every((condition) => holds(condition, scope)))
    }
    const judged = step.changedWhen.length + step.failedWhen.length > 0 ? await judge(site, ended, all) : ended
    if (judged !== ended || retries === 0) return judged
    if (step.until.length > 0 ? await all(step.until) : !says(result, 'failed')) return ended
    if (attempts > retries) {
      result.set('attempts', retries).set('failed', true)
      return ended
    }
    run.emit({ type: 'task-retrying', task: heading, host, retriesLeft: retries - attempts + 1 })
    const delay = (await computeWithin(left, () => numberKeyword('delay', step.delay, call.scope))) ?? 5
    await sleep((delay < 0 ? 1 : delay) * 1000, run.signal)
  }
}

/** Applies `changed_when` and `failed_when`. If one is broken, the task fails but keeps the module's result. */
async function judge(
  { stage, step }: TaskSite,
  ended: CallResult,
  all: (conditions: readonly Condition[]) => Promise<boolean>,
): Promise<CallResult> {
  const { result } = ended
  let verdict = 'changed_when_result'
  try {
    if (step.changedWhen.length > 0) result.set('changed', await all(step.changedWhen))
    verdict = 'failed_when_result'
    if (step.failedWhen.length > 0) {
      const failed = await all(step.failedWhen)
      result.set('failed', failed).set(verdict, failed)
    }
    return ended
  } catch (error) {
    if (error instanceof TimedOut) throw error
    const broken = failedCall(stage.run, error, step)
    const msg = broken.result.get('msg') ?? null
    const failed = new Map(result).set('failed', true).set('msg', msg).set(verdict, msg)
    return { ...ended, problem: broken.problem, result: failed }
  }
}

async function attempt(site: TaskSite, call: Call, { observed, limit }: HeadStart): Promise<CallResult> {
  const { run } = site.stage
  try {
    const { fields, differences, sets } = observed ? await (await observed)() : await invoke(site, call, limit)
    const result: Dict = completed(fields)
    return { result, differences, sets, touched: says(result, 'changed') || says(result, 'failed') }
  } catch (error) {
    if (!(error instanceof CannotAsk)) return { ...failedCall(run, error, site.step), touched: true }
    run.hosts.of(site.host).notLaunched ||= call.delegate === undefined
    return skippedCall({ msg: error.message })
  } finally {
    if (!call.isAccountedFor()) site.stage.ahead.barrier()
  }
}

async function invoke(site: TaskSite, call: Call, given: TimeLimit | undefined): Promise<ModuleResult> {
  const { signal } = site.stage.run
  const limit = given ?? timeLimit(site, call.scope)
  const start = (signal: AbortSignal) => {
    const asyncSeconds = numberKeyword('async', site.step.async, call.scope) ?? 0
    return asyncSeconds > 0
      ? runInBackground(site, call, asyncSeconds, signal)
      : call.module.run(call.args, call.context(signal))
  }
  return limit ? runWithin(limit, signal, start) : start(signal)
}
