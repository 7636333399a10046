import type { TimeLimit } from '../../computing/time-limit.ts'
import type { Problem } from '../../core/errors.ts'
import { MusterError } from '../../core/errors.ts'
import { isTrouble } from '../../core/events.ts'
import type { Dict, Raw } from '../../core/value.ts'
import type { Scope } from '../../jinja/scope.ts'
import type { Observed } from '../../modules/sdk/module.ts'
import { toText } from '../../python/text.ts'
import { booleanKeyword, namesKeyword } from '../plays/keywords.ts'
import { runCall } from './attempt.ts'
import { type Call, prepareCall, type TaskSite } from './call.ts'
import { type CallResult, failedCall, outcomeOf, skippedCall, skippedUnless } from './call-result.ts'
import type { LoopItem } from './loop-items.ts'
import type { Place } from './settle.ts'
import { computeWithin, timeLimitIfKnown } from './timeout.ts'

/** A task, or one item of its loop: either ready to run, or already settled by its `when` or by an error. */
export interface Planned {
  readonly scope: Scope
  readonly item: LoopItem | undefined
  readonly call?: Call
  readonly settled?: CallResult
  readonly limit?: TimeLimit | undefined
}

export async function plan(site: TaskSite, scope: Scope, item?: LoopItem): Promise<Planned> {
  try {
    const limit = timeLimitIfKnown(site, scope)
    return await computeWithin(limit, () => {
      const settled = skippedUnless(site.frame.when, scope)
      return settled ? { scope, item, settled } : { scope, item, limit, call: prepareCall(site, scope, item) }
    })
  } catch (error) {
    return { scope, item, settled: failedCall(site.stage.run, error, site.step) }
  }
}

export async function carryOut(site: TaskSite, { scope, call, settled, limit }: Planned, observed?: Promise<Observed>) {
  const { stage, step, frame } = site
  if (!call) return withKeywords(site, scope, settled ?? skippedCall({}))
  try {
    const ended = await runCall(site, call, { observed, limit })
    const { delegate, args, module } = call
    const outcome = outcomeOf(ended.result)
    const record = stage.run.hosts.of(site.host)
    if (outcome === 'skipped') record.uncertain = true
    if (outcome === 'changed' && stage.run.options.planning)
      for (const path of pathsIn(args)) record.unwritten.add(path)
    return withKeywords(site, scope, {
      ...ended,
      problem: (outcome === 'failed' && sandboxProblem(site, call, ended)) || ended.problem,
      args,
      differences: call.diff ? ended.differences : undefined,
      delegate,
      shown: module.shown && args.get('quiet') !== true,
      factsFor: booleanKeyword('delegate_facts', frame.keywords.delegate_facts, scope) ? delegate : undefined,
      notify: () => namesKeyword(frame.keywords.notify, scope),
    })
  } catch (error) {
    return withKeywords(site, scope, failedCall(stage.run, error, step))
  }
}

/** Where the sandbox may be why a task failed on one of its machines, that takes the place of the usual hint. */
function sandboxProblem(
  { stage: { run }, step }: TaskSite,
  call: Call,
  { result, problem }: CallResult,
): Problem | undefined {
  const said = ['msg', 'stderr', 'stdout'].map((key) => toText(result.get(key) ?? ''))
  const hint = call.module.needsHost && run.dialer.excuse?.(call.module.name, [...said, problem?.hint].join('\n'))
  if (!hint || call.context(run.signal).connection.settings.transport === 'local') return undefined
  return { severity: 'error', message: said[0] ?? '', at: step.at, ...problem, hint }
}

/** The files that a task writes. */
const pathsIn = (args: Dict) =>
  ['dest', 'path', 'file_name']
    .flatMap((name) => args.get(name) ?? [])
    .map(toText)
    .filter((path) => /^[~.]?\/./.test(path))

/** Applies `no_log`, `ignore_errors` and `ignore_unreachable`. Where one of them is broken, caution wins. */
export function withKeywords(place: Place, scope: Scope, call: CallResult): CallResult {
  const { stage, frame, step, host } = place
  const read = (name: string, raw: Raw | undefined, ifBroken: boolean) => {
    try {
      return booleanKeyword(name, raw, scope) ?? false
    } catch (error) {
      if (error instanceof MusterError) return ifBroken
      throw error
    }
  }
  const outcome = outcomeOf(call.result)
  const hidden = read('no_log', frame.keywords.no_log, true)
  const pardon = outcome === 'unreachable' ? 'ignore_unreachable' : 'ignore_errors'
  const forgiven = isTrouble(outcome) && read(pardon, frame.keywords[pardon], false)
  // A loop over nothing has named all that it stands for.
  const passedOver = outcome === 'skipped' && !call.result.has('results')
  if (step.kind !== 'meta' && (passedOver || forgiven)) stage.run.skipped.add(step)
  const { uncertain, unwritten } = stage.run.hosts.of(host)
  const missesFile = (path: string) => toText(call.result.get('msg') ?? '').includes(path.replace(/^~\w*|^\./, ''))
  if (outcome === 'failed' && stage.run.options.planning && (uncertain || [...unwritten].some(missesFile))) {
    return { ...unknowable(place), hidden }
  }
  return { ...call, hidden, forgiven }
}

function unknowable({ stage: { run }, step, host }: Place): CallResult {
  const message = "what this task would do can't be known in advance"
  if (step.kind !== 'meta') run.skipped.add(step)
  // The plan already says that it can't ask a host that does not exist.
  if (!run.hosts.of(host).notLaunched) {
    run.whole = false
    run.warn({ severity: 'warning', message, at: step.at, hint: 'It follows tasks that plan does not run.' })
  }
  return skippedCall({ msg: message })
}
