import { dirname, resolve } from 'node:path'
import { EXIT, problemOf } from '../../core/errors.ts'
import type { Event } from '../../core/events.ts'
import type { Ownership } from '../../core/ownership.ts'
import { callerRange } from '../../stack/file/caller-address.ts'
import { readGiven } from '../../stack/file/read.ts'
import { nameOf, sourcesOf } from '../../stack/file/sources.ts'
import { chosenName } from '../../stack/name.ts'
import { originOf } from '../../stack/origin.ts'
import { type Gap, gapsIn } from '../../stack/orphans.ts'
import { rememberHosts } from '../../stack/remember-hosts.ts'
import { openSession, type Session } from '../../stack/session.ts'
import { findSites, visitsOf } from '../../stack/sites.ts'
import { plainCloud } from '../../stack/target.ts'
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

export interface StackRun {
  readonly session: Session
  readonly outcome: RunOutcome
  readonly gaps: readonly Gap[]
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

interface Manner {
  readonly mode: 'up' | 'plan'
  readonly expiry?: string | undefined
  readonly mayReplace: Ownership['mayReplace']
}

/** Checks the files and runs their plays as a stack. */
export async function runStack(
  { given, stack, sources, groups }: Awaited<ReturnType<typeof readStack>>,
  flags: StackFlags,
  invocation: Invocation,
  { mode, expiry, mayReplace }: Manner,
): Promise<StackRun> {
  const { signal, sandbox } = invocation
  const cloud = plainCloud(invocation, true)
  const prepared = await prepare(sources, flags, invocation, { mode, cloud })
  for (const group of groups) prepared.inventory.addGroup(group)
  const variableFiles = (flags['extra-vars'] ?? []).filter((text) => text.startsWith('@')).map((text) => text.slice(1))
  const origin = originOf(given.file, {
    inventories: prepared.inventorySources,
    extraVars: prepared.extraVars,
    variableFiles,
  })

  function emit(event: Event) {
    // One message is enough, however many tasks and items it stops.
    if ('outcome' in event && event.outcome === 'failed' && session.refusal() && !invocation.json) return
    invocation.emit(event)
  }
  const session = openSession({ stack, origin, expiry, readOnly: mode === 'plan', sandbox, mayReplace, emit, signal })

  async function stateFolder() {
    if (session.sites[0] || !flags['retry-failed'] || visitsOf(stack.name).length === 0) {
      return session.sites[0]?.state.path
    }
    const sites = await findSites({ stack: stack.name, cloud, sandboxKey: sandbox?.stateKey, only: [], hinted: [] })
    return sites.find(({ state }) => state.visits().length > 0)?.state.path
  }

  const outcome = await execute(prepared, { ...invocation, emit }, { mode, cloud: session.cloud, stateFolder })
  const refusal = session.refusal()
  if (refusal) invocation.emit({ type: 'problem', problem: problemOf(refusal) })
  const [home] = session.sites
  if (home && mode === 'up') {
    rememberHosts(home.state, session.cloud.instances, prepared.inventory, resolve(dirname(given.file)))
  }
  return {
    session,
    outcome: refusal ? { ...outcome, exit: EXIT.badInput } : outcome,
    gaps: [...gapsIn(outcome.skipped), ...session.failures],
  }
}
