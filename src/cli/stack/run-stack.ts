import { dirname, resolve } from 'node:path'
import { isLive } from '../../aws/ec2/instance.ts'
import { EXIT, hintForUnexpected, MusterError, problemOf } from '../../core/errors.ts'
import type { Event } from '../../core/events.ts'
import type { RunRequest } from '../../engine/run-state.ts'
import { firstScope } from '../../engine/variables/first-scope.ts'
import type { Play } from '../../playbook/model.ts'
import { stopwatch } from '../../report/timing.ts'
import { blameTheFile } from '../../stack/file/blame.ts'
import { checkBalancerValues, declaredHosts, declaredRegion } from '../../stack/file/evaluate.ts'
import { regionsIn } from '../../stack/find-stack.ts'
import { taggedHost } from '../../stack/fleet/host-tags.ts'
import { requireRecreated } from '../../stack/fleet/recreate.ts'
import { type InventoryHost, inventoryHosts, rememberHosts } from '../../stack/fleet/remember-hosts.ts'
import { instancesIn } from '../../stack/owned.ts'
import { findRegions, visitsOf } from '../../stack/regions.ts'
import type { Played } from '../../stack/run/close-up.ts'
import { skippedTasksIn } from '../../stack/run/orphans.ts'
import { StackRun } from '../../stack/run/stack-run.ts'
import { execute, type RunOutcome } from '../execute.ts'
import type { Invocation } from '../invocation.ts'
import type { OpenStack, StackFlags } from './open-stack.ts'

/** One run of the file. */
export interface Pass {
  readonly run: StackRun
  readonly outcome: RunOutcome
  readonly played: Played
}

/** Runs the plays as a stack: once for `plan` and most `up`s, and once for each batch of a roll. */
export async function runStack(opened: OpenStack, earlier?: Pass): Promise<Pass> {
  const { given, stack, groups, stackFile, flags, invocation, mode, cloud, prepared, roll, recreate } = opened
  const replacing = roll.options.replace || recreate !== undefined
  const inventory = earlier ? await prepared.readInventory() : prepared.inventory
  for (const group of groups) inventory.addGroup(group)
  const narrowing = { inventory, recreate, declared: undefined, limit: undefined, onlyHosts: undefined }
  const run = new StackRun({
    ...invocation,
    ...opened,
    readOnly: mode === 'plan',
    namedRegion: regionsIn(given)[0],
    narrowing,
    emit,
  })

  async function beforePlays(request: RunRequest): Promise<void> {
    const scope = stackFile && firstScope(request, 'localhost')
    if (scope) run.fileRegion = await declaredRegion(stackFile, scope)
    if (scope) await checkBalancerValues(stackFile, scope)
    const evaluation = scope && { stack: stack.name, scope, inventory, replacing, emit }
    const declared = evaluation && (await declaredHosts(stackFile, evaluation))
    run.narrowing = { ...narrowing, declared, limit: request.options.limit, onlyHosts: request.options.onlyHosts }
    if (declared) requireRecreated(run.narrowing, [])
  }

  function emit(event: Event) {
    // One message is enough, however many tasks and items it stops.
    if ('outcome' in event && event.outcome === 'failed' && run.refusal && !invocation.json) return
    const { declared } = run.narrowing
    invocation.emit(declared ? blameTheFile(event, stack.name, declared) : event)
  }

  async function stateFolder() {
    if (run.sites[0] || !flags['retry-failed'] || visitsOf(stack.name).length === 0) {
      return run.sites[0]?.state.path
    }
    const sites = await findRegions({ stack: stack.name, cloud, context: invocation, only: [], hinted: [] })
    return sites.find(({ state }) => state.visits().length > 0)?.state.path
  }

  /** Once something may have been launched, no error is a reason to skip the closing list and the roll-back. */
  function brokeOff(error: unknown): RunOutcome {
    if (run.sites.length === 0) throw error
    reportError(error, flags, invocation)
    return { exit: EXIT.badInput, whole: false, skipped: [], counters: new Map(), timing: stopwatch().read() }
  }

  const revoking = prepared.playbooks[opened.sources.findIndex(({ onlyRevokes }) => onlyRevokes)]?.plays[0]
  const hasTeamKeys = () =>
    run.sites.some(({ before }) => instancesIn(before).some((each) => isLive(each) && taggedHost(each).hasTeamKeys))
  const isNeedless = (play: Play) => play === revoking && !hasTeamKeys()

  const execution = { mode, cloud: run.cloud, stateFolder, beforePlays, isNeedless, earlier: earlier?.outcome.handOn }
  let outcome = await execute({ ...prepared, inventory }, { ...invocation, emit }, execution).catch(brokeOff)
  const refusal = run.refusal
  if (refusal) invocation.emit({ type: 'problem', problem: problemOf(refusal) })
  let hosts = new Map<string, InventoryHost>()
  try {
    if (mode === 'up' && run.sites[0]) {
      hosts = inventoryHosts(run.cloud.instances, inventory, resolve(dirname(given.file)))
      rememberHosts(run.sites[0].state, hosts)
    }
    // A playbook's hosts are known only once it has been to each of its regions.
    if (!earlier && outcome.exit === EXIT.done) requireRecreated(run.narrowing, run.sites)
  } catch (error) {
    outcome = brokeOff(error)
  }
  if (refusal) outcome = { ...outcome, exit: EXIT.badInput }
  const skipped = [...skippedTasksIn(outcome.skipped), ...run.failures]
  const coverage = { steps: run.steps, whole: outcome.whole, skipped, registry: prepared.registry }
  return {
    run,
    outcome,
    played: { succeeded: outcome.exit === EXIT.done, coverage, hosts, counters: outcome.counters },
  }
}

export function reportError(error: unknown, { verbosity = 0 }: StackFlags, { emit }: Invocation): void {
  const hint = error instanceof MusterError ? error.hint : hintForUnexpected(error, verbosity)
  emit({ type: 'problem', problem: { ...problemOf(error), hint } })
}
