import { EXIT, type ExitCode, MusterError, messageOf } from '../../core/errors.ts'
import { warningEvent } from '../../core/events.ts'
import { quoteWord } from '../../core/python/shlex.ts'
import type { NextCommand, PlanRow } from '../../core/stack-events.ts'
import { createdBy, surveyAfter } from '../../stack/aftermath.ts'
import { type Asking, askingTogether, mayDestroy, requireSomeoneToAsk } from '../../stack/consent.ts'
import { doomed, removeSome } from '../../stack/down.ts'
import { expiryAfter } from '../../stack/expiry.ts'
import { findOrphans, orphanRows } from '../../stack/orphans.ts'
import { rowsOf } from '../../stack/plan.ts'
import { allHeld, type HeldSite, recordsOf, regionsOf, withHoldings } from '../../stack/target.ts'
import { viewOf } from '../../stack/view.ts'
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
    const ask = askingTogether((resources) => mayDestroy(asking, '--replace', stack, resources))
    const run = await runStack(read, flags, invocation, {
      mode: 'up',
      expiry,
      mayReplace: async (steps) => Boolean(flags.replace) && ask(steps),
    })
    const { sites, steps, refusal } = run.session
    if (sites.length === 0 || (refusal() && steps.length === 0)) return run.outcome.exit

    const which = `${flags.stack === undefined ? quoteWord(file) : `--stack ${stack}`}${flags.sandbox ? ' --sandbox' : ''}`
    try {
      return await close({ ...run, stack, flags, invocation, asking, which }, run.outcome.exit)
    } catch (error) {
      const hint = `It may have instances running. See them with "muster status ${which}", and remove them with "muster down ${which}".`
      throw new MusterError(`cannot list what the stack ${stack} has now: ${messageOf(error)}`, { hint, cause: error })
    }
  })

async function close(closing: Closing, ended: ExitCode): Promise<ExitCode> {
  const { stack, session, outcome, invocation, flags, which } = closing
  const { emit } = invocation
  const interrupted = invocation.signal.aborted
  const signal = interrupted ? AbortSignal.timeout(SURVEY_AFTER_INTERRUPT_MS) : invocation.signal
  const surveyed = await surveyAfter(stack, session, { ...invocation, signal }, ended === EXIT.done)
  const { removed, clean, attention } = await (ended === EXIT.done
    ? prune(closing, surveyed)
    : rollBack(closing, surveyed))
  const sites = removed ? await withHoldings(stack, surveyed) : surveyed

  const view = viewOf(stack, allHeld(sites), recordsOf(sites))
  const used = sites.filter(({ holdings }) => holdings.length > 0)
  const occasion = ended === EXIT.done ? 'up' : interrupted ? 'interrupted' : 'failed'
  const drift = rowsOf(session.steps).filter(({ action }) => action === 'drift')
  emit({
    type: 'stack',
    occasion,
    regions: regionsOf(used.length > 0 ? used : sites),
    attention: [...drift, ...attention],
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

interface Tidied {
  readonly removed: boolean
  /** False if something that should have gone is still there. */
  readonly clean: boolean
  readonly attention: readonly PlanRow[]
}

const warn = ({ emit }: Invocation, message: string) => emit(warningEvent(message))

async function prune(
  { stack, session, outcome, gaps, flags, invocation, asking }: Closing,
  sites: HeldSite[],
): Promise<Tidied> {
  const { orphans, doubt } = findOrphans(allHeld(sites), session.steps, outcome.whole, gaps)
  if (doubt && flags.prune) warn(invocation, `${doubt} That is not pruned.`)
  const resources = doomed(orphans, { deleteVolumes: false })
  if (!flags.prune || resources.length === 0 || !(await mayDestroy(asking, '--prune', stack, resources))) {
    return { removed: false, clean: true, attention: orphanRows(orphans, 'orphan') }
  }
  const ids = new Set(orphans.map(({ id }) => id))
  return {
    removed: true,
    clean: await removeSome(stack, sites, ({ id }) => ids.has(id), invocation.emit),
    attention: [],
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
