import { dirname, resolve } from 'node:path'
import { EXIT, hintForUnexpected, MusterError, problemOf } from '../../core/errors.ts'
import type { Event } from '../../core/events.ts'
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
import { type InventoryHost, inventoryHosts, rememberHosts } from '../../stack/fleet/remember-hosts.ts'
import { chosenName } from '../../stack/name.ts'
import { originOf } from '../../stack/origin.ts'
import { findRegions, visitsOf } from '../../stack/regions.ts'
import type { Played } from '../../stack/run/close-up.ts'
import { skippedTasksIn } from '../../stack/run/orphans.ts'
import type { AskToReplace } from '../../stack/run/replacement-turns.ts'
import { StackRun } from '../../stack/run/stack-run.ts'
import { execute, type RunOutcome } from '../execute.ts'
import type { Invocation } from '../invocation.ts'
import type { RunFlags } from '../options.ts'
import { prepare } from '../prepare.ts'

export interface StackFlags extends RunFlags {
  readonly stack?: string | undefined
  readonly sandbox?: boolean | undefined
  readonly replace?: boolean | undefined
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
  /** Called only under `--replace`. */
  readonly askToReplace: AskToReplace
}

/** Checks the files and runs their plays as a stack. */
export async function runStack(
  { given, stack, sources, groups, stackFile }: Awaited<ReturnType<typeof readStack>>,
  flags: StackFlags,
  invocation: Invocation,
  { mode, expiry, askToReplace }: Intent,
): Promise<{ run: StackRun; outcome: RunOutcome; played: Played }> {
  const { signal, sandbox } = invocation
  const cloud = plainCloud(invocation, true)
  const prepared = await prepare(sources, flags, invocation, { mode, cloud })
  const { inventory } = prepared
  for (const group of groups) inventory.addGroup(group)
  const variableFiles = (flags['extra-vars'] ?? []).filter((text) => text.startsWith('@')).map((text) => text.slice(1))
  const origin = originOf(given.file, {
    inventories: prepared.inventorySources,
    extraVars: prepared.extraVars,
    variableFiles,
  })
  const replacing = flags.replace ?? false

  function beforePlays(request: RunRequest): void {
    const scope = stackFile && firstScope(request, 'localhost')
    const declared = scope && declaredHosts(stackFile.groups, { stack: stack.name, scope, inventory, replacing, emit })
    run.narrowing = { inventory, declared, limit: request.options.limit, onlyHosts: request.options.onlyHosts }
  }

  function emit(event: Event) {
    // One message is enough, however many tasks and items it stops.
    if ('outcome' in event && event.outcome === 'failed' && run.refusal && !invocation.json) return
    const { declared } = run.narrowing
    invocation.emit(declared ? blameTheFile(event, stack.name, declared) : event)
  }
  const run = new StackRun({
    stack,
    origin,
    expiry,
    readOnly: mode === 'plan',
    sandbox,
    askToReplace: replacing ? askToReplace : undefined,
    namedRegion: regionsIn(given)[0],
    narrowing: { inventory, declared: undefined, limit: undefined, onlyHosts: undefined },
    emit,
    signal,
  })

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
    const hint = error instanceof MusterError ? error.hint : hintForUnexpected(error, flags.verbosity ?? 0)
    invocation.emit({ type: 'problem', problem: { ...problemOf(error), hint } })
    return { exit: EXIT.badInput, whole: false, skipped: [], counters: new Map(), timing: stopwatch().read() }
  }

  const execution = { mode, cloud: run.cloud, stateFolder, beforePlays }
  let outcome = await execute(prepared, { ...invocation, emit }, execution).catch(brokeOff)
  const refusal = run.refusal
  if (refusal) invocation.emit({ type: 'problem', problem: problemOf(refusal) })
  let hosts = new Map<string, InventoryHost>()
  try {
    if (mode === 'up' && run.sites[0]) {
      hosts = inventoryHosts(run.cloud.instances, inventory, resolve(dirname(given.file)))
      rememberHosts(run.sites[0].state, hosts)
    }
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
