import { withDeadline } from '../connection/abort.ts'
import { TaskFailure } from '../core/errors.ts'
import { sleep } from '../core/sleep.ts'
import type { Condition, Dict, Raw } from '../core/value.ts'
import { holds } from '../jinja/index.ts'
import { type Scope, withVariables } from '../jinja/scope.ts'
import type { ModuleResult, Observed } from '../modules/module.ts'
import { runInBackground } from './background.ts'
import { type Call, NotLaunchedYet, type Site } from './call.ts'
import { type CallResult, completed, failedCall, says, skippedCall } from './call-result.ts'
import { numberKeyword } from './keywords.ts'

/** The scope in which a task's conditions see its own result, and the facts that came with it. */
export function afterCall(site: Site, scope: Scope, { result, sets }: CallResult): Scope {
  const seen = new Map<string, Raw>(sets?.variables)
  const facts = result.get('ansible_facts')
  if (!sets && facts instanceof Map) for (const [name, value] of facts) seen.set(String(name), value)
  if (site.step.register) seen.set(site.step.register, result)
  return withVariables(scope, seen)
}

/** Runs a call, again and again if `until` or `retries` asks. `observed` is the first attempt's look at the host. */
export async function runCall(site: Site, call: Call, observed?: Promise<Observed>): Promise<CallResult> {
  const { stage, step, heading, host } = site
  const { run } = stage
  const retries = Math.max(0, numberKeyword('retries', step.retries, call.scope) ?? (step.until.length > 0 ? 3 : 0))
  for (let attempts = 1; ; attempts++) {
    const ended = await attempt(site, call, attempts === 1 ? observed : undefined)
    const { result } = ended
    if (says(result, 'unreachable') || result.has('skipped')) return ended
    if (retries > 0) result.set('attempts', attempts)
    const all = (conditions: readonly Condition[]) => {
      // Templates remember what they saw in a dictionary, so each condition gets the result as it now stands.
      const scope = afterCall(site, call.scope, { ...ended, result: new Map(result) })
      return conditions.every((condition) => holds(condition, scope))
    }
    const judged = judge(site, ended, all)
    if (judged !== ended || retries === 0) return judged
    if (step.until.length > 0 ? all(step.until) : !says(result, 'failed')) return ended
    if (attempts > retries) {
      result.set('attempts', retries).set('failed', true)
      return ended
    }
    run.emit({ type: 'task-retrying', task: heading, host, retriesLeft: retries - attempts + 1 })
    const delay = numberKeyword('delay', step.delay, call.scope) ?? 5
    await sleep((delay < 0 ? 1 : delay) * 1000, run.signal)
  }
}

/** Applies `changed_when` and `failed_when`. If one is broken, the task fails but keeps the module's result. */
function judge(
  { stage, step }: Site,
  ended: CallResult,
  all: (conditions: readonly Condition[]) => boolean,
): CallResult {
  const { result } = ended
  try {
    if (step.changedWhen.length > 0) result.set('changed', all(step.changedWhen))
    if (step.failedWhen.length > 0) {
      const failed = all(step.failedWhen)
      result.set('failed', failed).set('failed_when_result', failed)
    }
    return ended
  } catch (error) {
    const broken = failedCall(stage.run, error, step)
    const msg = broken.result.get('msg') ?? null
    return { ...ended, problem: broken.problem, result: new Map(result).set('failed', true).set('msg', msg) }
  }
}

async function attempt(site: Site, call: Call, observed: Promise<Observed> | undefined): Promise<CallResult> {
  const { run } = site.stage
  try {
    const { fields, differences, sets } = observed ? await (await observed)() : await invoke(site, call)
    const result: Dict = completed(fields)
    return { result, differences, sets, touched: says(result, 'changed') || says(result, 'failed') }
  } catch (error) {
    if (!(error instanceof NotLaunchedYet)) return { ...failedCall(run, error, site.step), touched: true }
    run.hosts.of(site.host).notLaunched ||= call.delegate === undefined
    return skippedCall({ msg: error.message })
  }
}

export function timeLimit({ stage, frame }: Site, scope: Scope): number {
  return numberKeyword('timeout', frame.keywords.timeout, scope) ?? stage.run.config.taskTimeout
}

async function invoke(site: Site, call: Call): Promise<ModuleResult> {
  const { signal } = site.stage.run
  const seconds = timeLimit(site, call.scope)
  const asyncSeconds = numberKeyword('async', site.step.async, call.scope) ?? 0
  const start = (signal: AbortSignal) =>
    asyncSeconds > 0
      ? runInBackground(site, call, asyncSeconds, signal)
      : call.module.run(call.args, call.context(signal))
  if (seconds <= 0) return start(signal)
  const expired = () => new TaskFailure(`the task timed out after ${seconds} s`, { timedout: { period: seconds } })
  return withDeadline({ seconds, signal, expired }, start)
}
