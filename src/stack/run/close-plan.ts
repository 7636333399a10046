// What `plan` does once its plays have ended.

import { instances } from '../../aws/ec2/instance.ts'
import type { PlanRow, StackEvent } from '../../core/stack-events.ts'
import type { CommandContext } from '../context.ts'
import { allOwned, type ListedRegion } from '../find-stack.ts'
import { KINDS } from '../kinds.ts'
import { ofKind } from '../owned.ts'
import { type Placed, placedIn } from '../prices.ts'
import type { Played } from './close-up.ts'
import { finalListing } from './final-listing.ts'
import type { watchHosts } from './host-plan.ts'
import { findOrphans } from './orphans.ts'
import { orphanRows, orphansInUse } from './prune.ts'
import type { StackRun } from './stack-run.ts'
import { rowsOf } from './steps.ts'

interface Closing extends CommandContext {
  readonly prune: boolean
  readonly hosts: ReturnType<typeof watchHosts>
}

export async function closePlan(
  run: StackRun,
  { succeeded, coverage }: Played,
  closing: Closing,
): Promise<Extract<StackEvent, { type: 'plan' }>> {
  const { hosts } = closing
  const sites = await finalListing(run, closing, true)
  const { orphans, doubt } = findOrphans(allOwned(sites), coverage)
  const inUse = closing.prune ? await orphansInUse(run, orphans, sites) : undefined
  const unfinished = succeeded ? [] : ['The plan is incomplete: a task failed or a host could not be reached.']
  const rows = [
    ...withBatches(run, hosts.earlyTraffic(coverage.registry)),
    ...orphanRows(orphans, inUse),
    ...hosts.rows(coverage.registry),
  ].map((row) => ({ ...row, topic: KINDS.find(({ label }) => label === row.kind)?.topic }))
  const [hourlyPrice, hourlyPriceNow] = await Promise.all([
    succeeded ? run.prices.total(runningAfter(run, rows, sites)) : null,
    run.prices.total(placedIn(sites)),
  ])
  return {
    type: 'plan',
    stack: run.stack,
    rows,
    hourlyPrice,
    hourlyPriceNow,
    caveats: [...unfinished, ...run.warnings(), ...hosts.caveats(coverage.registry), ...(doubt ? [doubt] : [])],
  }
}

/** The instances as `up` would leave them. */
function runningAfter(
  { steps, foreseen }: StackRun,
  rows: readonly PlanRow[],
  sites: readonly ListedRegion[],
): Placed[] {
  const ended = new Set(rows.filter(({ action }) => /^(remove|replace|prune)$/.test(action)).map(({ id }) => id))
  const switches = new Map(
    steps.flatMap(({ id, details: [what] }) => (what === 'start' || what === 'stop' ? [[id, what]] : [])),
  )
  const all = new Map([...allOwned(sites).map((each) => [each.id, each] as const), ...foreseen])
  return ofKind(instances, [...all.values()]).flatMap(({ id, resource }) => {
    const site = sites.find(({ session }) => resource.Placement?.AvailabilityZone?.startsWith(session.region))
    if (!site || ended.has(id) || switches.get(id) === 'stop') return []
    return {
      session: site.session,
      instance: switches.has(id) ? { ...resource, State: { Name: 'running' as const } } : resource,
    }
  })
}

function withBatches({ roll, steps }: StackRun, earlyTraffic: string | undefined): PlanRow[] {
  const batches = roll.foreseenBatches()
  const drifted = new Map(rowsOf(steps.filter(({ action }) => action === 'drift')).map((row) => [row.id, row]))
  return rowsOf(steps).flatMap((row) => {
    if (row.action !== 'replace' && row.action !== 'resize') return [row]
    const changed = {
      ...row,
      batch: batches.get(row.id ?? ''),
      downtime: row.downtime ?? (row.action === 'replace' ? earlyTraffic : undefined),
    }
    // What a resize leaves of an instance's drift has a row of its own.
    const left = row.action === 'resize' ? drifted.get(row.id) : undefined
    const details = row.details.filter((detail) => !left?.details.includes(detail))
    return left && details.length > 0 ? [{ ...changed, details }, left] : [changed]
  })
}
