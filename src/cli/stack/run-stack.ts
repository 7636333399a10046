import { dirname, resolve } from 'node:path'
import { EXIT, hintForUnexpected, MusterError, problemOf } from '../../core/errors.ts'
import { type Event, warningEvent } from '../../core/events.ts'
import type { RunRequest } from '../../engine/run-state.ts'
import { firstScope } from '../../engine/variables/first-scope.ts'
import { stopwatch } from '../../report/timing.ts'
import { plainCloud } from '../../stack/context.ts'
import { blameTheFile } from '../../stack/file/blame.ts'
import { callerRange } from '../../stack/file/caller-address.ts'
import { declaredHosts } from '../../stack/file/evaluate.ts'
import { readGiven } from '../../stack/file/read.ts'
import { nameOf, sourcesOf } from '../../stack/file/sources.ts'
import { regionsIn } from '../../stack/find-stack.ts'
import { requireRecreated } from '../../stack/fleet/limit.ts'
import { type InventoryHost, inventoryHosts, rememberHosts } from '../../stack/fleet/remember-hosts.ts'
import { chosenName } from '../../stack/name.ts'
import { originOf } from '../../stack/origin.ts'
import { findRegions, visitsOf } from '../../stack/regions.ts'
import { Roll, type RollOptions } from '../../stack/roll/roll.ts'
import type { Played } from '../../stack/run/close-up.ts'
import { skippedTasksIn } from '../../stack/run/orphans.ts'
import { StackRun } from '../../stack/run/stack-run.ts'
import { execute, type RunOutcome } from '../execute.ts'
import type { Invocation } from '../invocation.ts'
import type { RunFlags } from '../options.ts'
import { prepare } from '../prepare.ts'
import { type RollFlags, readRollFlags } from './roll-flags.ts'

export interface StackFlags extends RunFlags, RollFlags {
  readonly stack?: string | undefined
  readonly sandbox?: boolean | undefined
  readonly prune?: boolean | undefined
}

/** Reads FILE, a playbook or a stack file, as far as that can be done without variables or AWS. */
export async function readStack(
  file: string,
  flags: StackFlags,
  { emit, signal, sandbox }: Invocation,
  callerIs?: string,
) {
  const given = readGiven(file)
  const stack = flags.stack === undefined ? nameOf(given) : chosenName(flags.stack)
  const caller = async () => callerIs ?? (sandbox ? '127.0.0.1/32' : callerRange(signal))
  return { given, stack, ...(await sourcesOf(given, stack.name, caller, emit)) }
}

interface Intent {
  readonly mode: 'up' | 'plan'
  readonly expiry?: string | undefined
  readonly ask: RollOptions['ask']
}

/** One run of the file. */
export interface Pass {
  readonly run: StackRun
  readonly outcome: RunOutcome
  readonly played: Played
}

/** Checks the files, and gives the way to run their plays as a stack: once, or once for each batch of a roll. */
export async function openStack(
  { given, stack, sources, groups, stackFile }: Awaited<ReturnType<typeof readStack>>,
  flags: StackFlags,
  invocation: Invocation,
  { mode, expiry, ask }: Intent,
) {
  const { signal, sandbox } = invocation
  const cloud = plainCloud(invocation, true)
  const prepared = await prepare(sources, flags, invocation, { mode, cloud })
  const variableFiles = (flags['extra-vars'] ?? []).filter((text) => text.startsWith('@')).map((text) => text.slice(1))
  const origin = originOf(given.file, {
    inventories: prepared.inventorySources,
    extraVars: prepared.extraVars,
    variableFiles,
  })
  const { recreate, batchSize = stackFile?.batchSize, ...rollFlags } = readRollFlags(flags)
  const { tags, skipTags } = prepared.tagChoice
  const isPartial = !tags.includes('all') || skipTags.length > 0 || flags['start-at-task'] !== undefined
  const roll = new Roll({
    ...{ ...rollFlags, batchSize, stack: stack.name, planning: mode === 'plan', emit: invocation.emit },
    ask(proposals) {
      if (isPartial && proposals.some(({ step }) => step.action === 'replace')) invocation.emit(warningEvent(PARTIAL))
      return ask(proposals)
    },
  })
  const replacing = rollFlags.replace || recreate !== undefined
  const shared = { stack, origin, expiry, sandbox, signal, roll, remarks: new Map(), namedRegion: regionsIn(given)[0] }

  async function play(earlier?: Pass): Promise<Pass> {
    const inventory = earlier ? await prepared.readInventory() : prepared.inventory
    for (const group of groups) inventory.addGroup(group)
    const narrowing = { inventory, recreate, declared: undefined, limit: undefined, onlyHosts: undefined }
    const run = new StackRun({ ...shared, readOnly: mode === 'plan', narrowing, emit })

    function beforePlays(request: RunRequest): void {
      const scope = stackFile && firstScope(request, 'localhost')
      const declared =
        scope && declaredHosts(stackFile.groups, { stack: stack.name, scope, inventory, replacing, emit })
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

    const execution = { mode, cloud: run.cloud, stateFolder, beforePlays, earlier: earlier?.outcome.handOn }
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

  return { roll, play }
}

const PARTIAL = 'the new instances get only the tasks that this run chooses by tags or with --start-at-task'

export function reportError(error: unknown, { verbosity = 0 }: StackFlags, { emit }: Invocation): void {
  const hint = error instanceof MusterError ? error.hint : hintForUnexpected(error, verbosity)
  emit({ type: 'problem', problem: { ...problemOf(error), hint } })
}
