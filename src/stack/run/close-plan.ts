// What `plan` does once its plays have ended.
import type { StackEvent } from '../../core/stack-events.ts'
import type { CommandContext } from '../context.ts'
import { allOwned } from '../find-stack.ts'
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

export async function closePlan(run: StackRun, { succeeded, coverage }: Played, closing: Closing): Promise<StackEvent> {
  const { hosts } = closing
  const sites = await finalListing(run, closing, true)
  const { orphans, doubt } = findOrphans(allOwned(sites), coverage)
  const inUse = closing.prune ? await orphansInUse(run, orphans, sites) : undefined
  const unfinished = succeeded ? [] : ['The plan is incomplete: a task failed or a host could not be reached.']
  return {
    type: 'plan',
    stack: run.stack,
    rows: [...rowsOf(run.steps), ...orphanRows(orphans, inUse), ...hosts.rows(coverage.registry)],
    caveats: [...unfinished, ...run.warnings(), ...hosts.caveats(coverage.registry), ...(doubt ? [doubt] : [])],
  }
}
