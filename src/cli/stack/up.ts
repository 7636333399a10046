import { EXIT, type ExitCode, MusterError, messageOf, type Problem } from '../../core/errors.ts'
import { warningEvent } from '../../core/events.ts'
import { firstFew } from '../../core/lists.ts'
import type { NextCommand, PlanRow, ResourceRow } from '../../core/stack-events.ts'
import { createdBy, lostMeanwhile, surveyAfter } from '../../stack/aftermath.ts'
import { type Asking, mayDestroy, requireSomeoneToAsk } from '../../stack/consent.ts'
import { doomed, removeSome } from '../../stack/down.ts'
import { expiryAfter } from '../../stack/expiry.ts'
import { wasTakenIn } from '../../stack/fleet/limit.ts'
import { tagHosts } from '../../stack/fleet/remember-hosts.ts'
import { viewOf } from '../../stack/fleet/view.ts'
import { handedOverIn, recordHandedOver } from '../../stack/handed-over.ts'
import { findOrphans } from '../../stack/orphans.ts'
import { resourceOf, rowsOf } from '../../stack/plan.ts'
import { orphanRows, orphansInUse } from '../../stack/prune.ts'
import { restoreState } from '../../stack/state/private-keys.ts'
import { allHeld, type HeldSite, recordsOf, regionsOf, withHoldings } from '../../stack/target.ts'
import { quoteWord } from '../../words/shell-words.ts'
import { type Invocation, withInvocation } from '../invocation.ts'
import { showPlan } from './plan.ts'
import { readStack, runStack, type StackFlags, type StackRun } from './run-stack.ts'

interface UpFlags extends StackFlags {
  readonly yes?: boolean | undefined
  readonly ttl?: string | undefined
  readonly 'down-on-failure'?: boolean | undefined
}

/** What the steps after the plays work with. */
interface Closing extends StackRun {
  readonly stack: string
  readonly flags: UpFlags
  readonly invocation: Invocation
  readonly asking: Asking
  /** The words that name this stack in another command. */
  readonly which: string
}

const SURVEY_AFTER_INTERRUPT_MS = 30_000

export const up = (file: string, flags: UpFlags) =>
  withInvocation({ ...flags, live: !flags.check }, async (invocation) => {
    const expiry = flags.ttl === undefined ? undefined : expiryAfter(flags.ttl)
    if (flags.check) return showPlan(file, flags, invocation, true)
    const asking = { ...invocation, yes: flags.yes ?? false }
    for (const flag of ['replace', 'prune'] as const) if (flags[flag]) requireSomeoneToAsk(asking, `--${flag}`)
    const read = await readStack(file, flags, invocation)
    const stack = read.stack.name
    const run = await runStack(read, flags, invocation, {
      mode: 'up',
      expiry,
      askToReplace: (steps) => mayDestroy(asking, '--replace', stack, steps.map(resourceOf)),
    })
    const { sites, steps, refusal } = run.session
    if (sites.length === 0 || (refusal() && steps.length === 0)) return run.outcome.exit

    const which = [
      flags.stack === undefined ? quoteWord(file) : `--stack ${stack}`,
      // The state folder is what would have told a later command where to look.
      ...regionsOf(sites.filter(({ state }) => state.troubled)).map((region) => `--region ${region}`),
      ...(flags.sandbox ? ['--sandbox'] : []),
    ].join(' ')
    try {
      return await close({ ...run, stack, flags, invocation, asking, which })
    } catch (error) {
      const hint = `It may have instances running. See them with "muster status ${which}", and remove them with "muster down ${which}".`
      throw new MusterError(`cannot list what the stack ${stack} has now: ${messageOf(error)}`, { hint, cause: error })
    }
  })

async function close(closing: Closing): Promise<ExitCode> {
  const { stack, session, outcome, invocation, flags, which } = closing
  const { emit } = invocation
  const interrupted = invocation.signal.aborted
  const signal = interrupted ? AbortSignal.timeout(SURVEY_AFTER_INTERRUPT_MS) : invocation.signal
  const surveyed = await surveyAfter(stack, session, { ...invocation, signal }, outcome.exit === EXIT.done)
  const lost = outcome.exit === EXIT.done ? await lostMeanwhile(session, surveyed) : []
  if (lost.length > 0) emit({ type: 'problem', problem: eatenInto(lost) })
  const ended = lost.length > 0 ? EXIT.failed : outcome.exit
  const { removed, clean, attention } = await (ended === EXIT.done
    ? prune(closing, surveyed)
    : rollBack(closing, surveyed))
  const sites = removed ? await withHoldings(stack, surveyed) : surveyed

  // The list of what is running matters more.
  await keepRecords(closing, sites).catch((error) =>
    warn(invocation, `the stack's hosts are not all recorded: ${messageOf(error)}`),
  )

  const view = viewOf(stack, allHeld(sites), recordsOf(sites))
  const used = sites.filter(({ holdings }) => holdings.length > 0)
  const occasion = ended === EXIT.done ? 'up' : interrupted ? 'interrupted' : 'failed'
  const drift = rowsOf(session.steps).filter(({ action }) => action === 'drift')
  emit({
    type: 'stack',
    occasion,
    regions: regionsOf(used.length > 0 ? used : sites),
    attention: [...drift, ...attention],
    unconfigured: unconfiguredHosts(closing),
    warnings: session.warnings(),
    ...view,
  })
  if (ended === EXIT.done) emit(outcome.timing)

  const reachable = view.hosts.find(({ user, state }) => user !== null && state === 'running')
  const commands: NextCommand[] = [
    ...(reachable ? [{ command: `muster ssh ${which} ${quoteWord(reachable.name)}`, purpose: 'log in' }] : []),
    { command: `muster status ${which}`, purpose: 'see what is running' },
    { command: `muster down ${which}`, purpose: 'remove it all' },
  ]
  if (used.length > 0) emit({ type: 'next', commands })
  if (flags.prune && ended !== EXIT.done) warn(invocation, 'Nothing was pruned, because the run did not succeed.')
  return clean || ended !== EXIT.done ? ended : EXIT.failed
}

const eatenInto = (lost: readonly ResourceRow[]): Problem => ({
  severity: 'error',
  message: `removed by something else during this run: ${firstFew(
    lost.map(({ kind, name }) => `${kind} ${name}`),
    5,
  )}`,
  hint: 'Is a "down" or a "reap" running? If the stack is still wanted, run "up" again.',
})

async function keepRecords({ session, outcome, hosts, invocation: { emit } }: Closing, sites: readonly HeldSite[]) {
  for (const site of session.sites) restoreState(site, allHeld(sites))
  for (const site of sites) {
    await tagHosts(site, hosts, { whole: outcome.whole, emit })
    await recordHandedOver(
      site,
      [...handedOverIn(session.sites.map((each) => ({ ...each, holdings: each.before }))), ...session.handedOver],
      emit,
    )
  }
}

/** New hosts that `--limit` kept from the plays, and lost ones that `--tolerate-unreachable` let pass. */
function unconfiguredHosts({ session, outcome, hosts, narrowing }: Closing): string[] {
  const wasRunOn = wasTakenIn(narrowing)
  const launched = new Set(session.steps.filter(({ action }) => action === 'create').map(({ id }) => id))
  const wasLost = (name: string) => (outcome.counters.get(name)?.unreachable ?? 0) > 0
  return [...hosts]
    .flatMap(([id, { names }]) => names.filter((name) => wasLost(name) || (launched.has(id) && !wasRunOn(name))))
    .sort()
}

interface Tidied {
  readonly removed: boolean
  /** False if something that should have gone is still there. */
  readonly clean: boolean
  readonly attention: readonly PlanRow[]
}

const warn = ({ emit }: Invocation, message: string) => emit(warningEvent(message))

async function prune(
  { stack, session, outcome, gaps, registry, flags, invocation, asking }: Closing,
  sites: HeldSite[],
): Promise<Tidied> {
  const { orphans, doubt } = findOrphans(allHeld(sites), session.steps, outcome.whole, gaps, registry)
  if (doubt && flags.prune) warn(invocation, `${doubt} That is not pruned.`)
  const inUse = flags.prune ? await orphansInUse(stack, orphans, sites, session, 'up') : undefined
  const free = orphans.filter(({ id }) => !inUse?.has(id))
  const staying = orphanRows(orphans, inUse).filter(({ action }) => action === 'orphan')
  const resources = doomed(free, { deleteVolumes: false })
  if (!flags.prune || resources.length === 0 || !(await mayDestroy(asking, '--prune', stack, resources))) {
    return { removed: false, clean: true, attention: resources.length > 0 ? orphanRows(orphans) : staying }
  }
  const ids = new Set(free.map(({ id }) => id))
  return {
    removed: true,
    clean: await removeSome(stack, sites, ({ id }) => ids.has(id), invocation.emit),
    attention: staying,
  }
}

async function rollBack({ stack, session, flags, invocation }: Closing, sites: HeldSite[]): Promise<Tidied> {
  const isNew = createdBy(session, allHeld(sites))
  const resources = doomed(allHeld(sites).filter(isNew), { deleteVolumes: false })
  if (!flags['down-on-failure'] || invocation.signal.aborted || resources.length === 0) {
    return { removed: false, clean: true, attention: [] }
  }
  invocation.emit({ type: 'removing', stack, resources })
  return { removed: true, clean: await removeSome(stack, sites, isNew, invocation.emit), attention: [] }
}
