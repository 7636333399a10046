import type { Include, Task } from '../../playbook/model.ts'
import { outputLines } from '../../secrets/derived-secrets.ts'
import { keepVaultValue } from '../../secrets/secrets.ts'
import { notify } from '../plays/notify.ts'
import type { Run } from '../run-state.ts'
import { type CallResult, outcomeOf } from './call-result.ts'
import type { Place } from './settle.ts'
import { storeStats } from './stats.ts'

/** Stores what a task leaves behind. `audience` is the host itself, or with `run_once` its whole batch. */
export function record(
  { stage, step, host, heading }: Place<Task | Include>,
  whole: CallResult,
  audience: readonly string[],
) {
  const { run } = stage
  const outcome = outcomeOf(whole.result)
  const succeeded = outcome === 'ok' || outcome === 'changed'
  for (const call of whole.items ?? [whole]) {
    if (call.hidden) keepHidden(call)
    if (!succeeded) continue
    for (const taker of call.factsFor === undefined ? audience : [call.factsFor]) storeFacts(run, taker, call)
    storeStats(run.stats, call.result, audience)
    // In a loop that changed, even the items that did not change notify.
    for (const name of (outcome === 'changed' && call.notify?.()) || []) notify(stage, host, name, step.at)
  }
  if (succeeded && /(^|\.)(setup|gather_facts)$/.test(heading.module)) run.hosts.of(host).factsGathered = true
  if (step.register === undefined) return
  const outcomes = run.registered.get(step.register)?.outcomes ?? new Map()
  run.registered.set(step.register, { task: step, outcomes })
  for (const taker of audience) {
    run.hosts.of(taker).set.set(step.register, whole.result)
    outcomes.set(taker, outcome)
  }
}

function storeFacts(run: Run, host: string, { sets, result }: CallResult): void {
  const record = run.hosts.of(host)
  const facts = result.get('ansible_facts')
  if (facts instanceof Map && (!sets || sets.alsoFacts)) record.addFacts(facts)
  const layer = sets?.layer === 'include_vars' ? record.included : record.set
  for (const [name, value] of sets?.variables ?? []) layer.set(name, value)
}

/** What a `no_log` task produced stays masked when later tasks pass it around. */
function keepHidden({ result, sets }: CallResult): void {
  keepVaultValue(result.get('ansible_stats') ?? null)
  keepVaultValue([result.get('stdout') ?? null, result.get('content') ?? null, ...(sets?.variables.values() ?? [])])
  // The output was split into `stdout_lines` before it became a secret.
  const stdout = result.get('stdout')
  if (typeof stdout === 'string') outputLines(stdout)
}
