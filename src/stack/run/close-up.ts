// What `up` does once its plays have ended.

import { messageOf, type Problem } from '../../core/errors.ts'
import { warningEvent } from '../../core/events.ts'
import { firstFew } from '../../core/lists.ts'
import type { PlanRow, ResourceRow, StackEvent } from '../../core/stack-events.ts'
import type { RunResult } from '../../engine/run.ts'
import type { Asking } from '../consent.ts'
import type { CommandContext } from '../context.ts'
import { allOwned, type ListedRegion, regionNames, withOwned } from '../find-stack.ts'
import { hostsKnownAt } from '../fleet/host-record.ts'
import { wasTakenIn } from '../fleet/limit.ts'
import { type InventoryHost, tagHosts } from '../fleet/remember-hosts.ts'
import { viewOf } from '../fleet/view.ts'
import { handedOverIn, recordHandedOver } from '../handed-over.ts'
import { placedIn } from '../prices.ts'
import { restoreState } from '../state/private-keys.ts'
import { urlsOf } from '../traffic.ts'
import { recordKinds } from '../used-kinds.ts'
import { finalListing, lostMeanwhile } from './final-listing.ts'
import type { Coverage } from './orphans.ts'
import { prune } from './prune.ts'
import { NOTHING_REMOVED, rollBack } from './roll-back.ts'
import type { StackRun } from './stack-run.ts'
import { rowsOf } from './steps.ts'

/** How the plays went. */
export interface Played extends Pick<RunResult, 'counters'> {
  readonly succeeded: boolean
  readonly coverage: Coverage
  /** Under `up`, the instances that became hosts, by id. */
  readonly hosts: ReadonlyMap<string, InventoryHost>
}

interface Closing extends CommandContext {
  /** Only under `--prune`. */
  readonly askToPrune: Asking | undefined
  readonly downOnFailure: boolean
}

export interface Closed {
  readonly summary: Extract<StackEvent, { type: 'stack' }>
  readonly ownsSomething: boolean
  /** False if something that should have gone is still there. */
  readonly clean: boolean
}

const LISTING_AFTER_INTERRUPT_MS = 30_000

/** Lists the stack, prunes it or rolls it back, and records what later commands need. */
export async function closeUp(run: StackRun, played: Played, closing: Closing): Promise<Closed> {
  const { emit } = closing
  const interrupted = closing.signal.aborted
  const signal = interrupted ? AbortSignal.timeout(LISTING_AFTER_INTERRUPT_MS) : closing.signal
  const listed = await finalListing(run, { ...closing, signal }, played.succeeded)
  const lost = played.succeeded ? await lostMeanwhile(run, listed) : []
  if (lost.length > 0) emit({ type: 'problem', problem: eatenInto(lost) })
  const isUp = played.succeeded && lost.length === 0

  function tidy() {
    if (isUp) return prune(run, played.coverage, listed, closing.askToPrune)
    return closing.downOnFailure && !closing.signal.aborted ? rollBack(run, listed, emit) : NOTHING_REMOVED
  }
  const { removed, clean, attention } = await tidy()
  const sites = removed ? await withOwned(run.stack, listed) : listed

  const pricing = run.prices.total(placedIn(sites))
  // The list of what is running matters more.
  await keepRecords(run, played, sites, closing).catch((error) =>
    emit(warningEvent(`the stack's hosts are not all recorded: ${messageOf(error)}`)),
  )
  const used = sites.filter(({ owned }) => owned.length > 0)
  const isStanding = ({ id }: PlanRow) =>
    sites.some(({ owned }) => owned.some((each) => each.id === id)) && !run.hasEnded(id ?? '')
  const view = viewOf(run.stack, allOwned(sites), hostsKnownAt(sites, 'state'))
  const summary: Closed['summary'] = {
    type: 'stack',
    occasion: isUp ? 'up' : interrupted ? 'interrupted' : 'failed',
    regions: regionNames(used.length > 0 ? used : sites),
    attention: [...rowsOf(run.steps.filter(({ action }) => action === 'drift')).filter(isStanding), ...attention],
    unconfigured: unconfiguredHosts(run, played),
    warnings: run.warnings(),
    urls: isUp ? await urlsOf(sites, closing) : [],
    ...view,
    hourlyPrice: await pricing,
    hosts: view.hosts.map((host) => (run.roll.proven.has(host.id) ? { ...host, rolling: false } : host)),
  }
  return { summary, ownsSomething: used.length > 0, clean }
}

const eatenInto = (lost: readonly ResourceRow[]): Problem => ({
  severity: 'error',
  message: `removed by something else during this run: ${firstFew(
    lost.map(({ kind, name }) => `${kind} ${name}`),
    5,
  )}`,
  hint: 'Is a "down" or a "reap" running? If the stack is still wanted, run "up" again.',
})

async function keepRecords(
  run: StackRun,
  { hosts, coverage }: Played,
  sites: readonly ListedRegion[],
  { emit, signal }: Closing,
) {
  for (const site of run.sites) restoreState(site, allOwned(sites))
  const handedOver = [...handedOverIn(run.sites.map((site) => ({ ...site, owned: site.before }))), ...run.handedOver]
  const { naming, newPins, narrowing } = run
  const [access = {}] = narrowing.declared?.values() ?? []
  const tagging = { whole: coverage.whole, written: naming.written, hurried: signal.aborted, newPins, access, emit }
  for (const site of sites) {
    await tagHosts(site, hosts, tagging)
    await recordHandedOver(site, handedOver, emit)
    await recordKinds(site, site.owned)
  }
}

/** New hosts that `--limit` kept from the plays, and lost ones that `--tolerate-unreachable` let pass. */
function unconfiguredHosts({ steps, narrowing }: StackRun, { hosts, counters }: Played): string[] {
  const wasRunOn = wasTakenIn(narrowing)
  const launched = new Set(steps.filter(({ action }) => action === 'create').map(({ id }) => id))
  const wasLost = (name: string) => (counters.get(name)?.unreachable ?? 0) > 0
  return [...hosts]
    .flatMap(([id, { names }]) => names.filter((name) => wasLost(name) || (launched.has(id) && !wasRunOn(name))))
    .sort()
}
