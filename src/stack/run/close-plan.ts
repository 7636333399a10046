// What `plan` does once its plays have ended.

import type { PlanRow, StackEvent } from '../../core/stack-events.ts'
import type { CommandContext } from '../context.ts'
import { allOwned } from '../find-stack.ts'
import { KINDS } from '../kinds.ts'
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
  return {
    type: 'plan',
    stack: run.stack,
    rows: [
      ...withBatches(run, hosts.earlyTraffic(coverage.registry)),
      ...orphanRows(orphans, inUse),
      ...hosts.rows(coverage.registry),
    ].map((row) => ({ ...row, topic: KINDS.find(({ label }) => label === row.kind)?.topic })),
    caveats: [...unfinished, ...run.warnings(), ...hosts.caveats(coverage.registry), ...(doubt ? [doubt] : [])],
  }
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
