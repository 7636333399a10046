import { allSettled } from '../core/all-settled.ts'
import { EXIT, type ExitCode } from '../core/errors.ts'
import { warningEvent } from '../core/events.ts'
import { sleep } from '../core/sleep.ts'
import { type Asking, mayDestroy } from './consent.ts'
import type { CommandContext } from './context.ts'
import {
  allOwned,
  findStack,
  type ListedRegion,
  refuseNamesake,
  regionNames,
  type StackChoice,
  withOwned,
} from './find-stack.ts'
import { handedOverIn } from './handed-over.ts'
import { isGuarded, type OwnedResource, rowOf, whyKept, withoutParts } from './owned.ts'
import { doubtAbout, elsewhere, type StackRegion } from './regions.ts'
import { type Removal, type Teardown, tearDown } from './teardown/teardown.ts'

export interface DownOptions extends Asking {
  readonly force: boolean
  readonly deleteVolumes: boolean
}

export async function down(wanted: StackChoice, options: DownOptions, context: CommandContext): Promise<ExitCode> {
  const { emit } = options
  const start = performance.now()
  const target = await findStack(wanted, context, { readOnly: false })
  const stack = target.stack.name
  const listedBy = start + (target.sites[0]?.session.lagMs ?? 0)
  const doubt = doubtAbout(stack, target.sites)
  let { sites } = target
  if (allOwned(sites).length === 0) {
    if (doubt) throw doubt
    // An `up` that was killed a moment ago may have launched what EC2 does not list yet.
    await sleep(listedBy - performance.now(), context.signal)
    sites = await withOwned(stack, sites)
  }
  const owned = allOwned(sites)
  if (owned.length === 0) {
    const handedOver = handedOverIn(sites)
    for (const { state, session } of sites) state.forgetRegion(session.region)
    emit({ type: 'down', stack, regions: regionNames(sites), removed: 0, left: [], handedOver })
    const message = elsewhere(stack, sites)
    if (message) emit({ type: 'notice', message })
    return EXIT.done
  }
  refuseNamesake({ ...target, sites })
  if (doubt) emit(warningEvent(`${doubt.message}, which has one of that name too`))
  if (!(await mayDestroy(options, 'down', stack, doomed(owned, options)))) {
    emit({ type: 'notice', message: 'Nothing was removed.' })
    return EXIT.badInput
  }
  return removeStack(stack, sites, options, listedBy)
}

export const doomed = (
  owned: readonly OwnedResource[],
  { deleteVolumes, force }: Pick<DownOptions, 'deleteVolumes' | 'force'>,
) =>
  withoutParts(owned)
    .filter((each) => force || !isGuarded(each))
    .filter((each) => deleteVolumes || whyKept(each) === undefined)
    .map(rowOf)

export async function removeStack(
  stack: string,
  sites: readonly ListedRegion[],
  options: DownOptions,
  listedBy: number,
): Promise<ExitCode> {
  const { emit, force, deleteVolumes } = options
  const handedOver = handedOverIn(sites)
  const listed = new Set(allOwned(sites).map(({ id }) => id))
  const { removed, left } = await tearDownRegions(sites, {
    stack,
    includes: () => true,
    // What an `up` made a moment ago was not in the first listing.
    beforeRemoving(victims) {
      const resources = doomed(victims, options).filter(({ id }) => !listed.has(id))
      for (const { id } of victims) listed.add(id)
      if (resources.length > 0) emit({ type: 'removing', stack, resources })
    },
    listedBy,
    force,
    deleteVolumes,
    emit,
  })
  for (const { state, session } of sites) {
    if (!left.some(({ region }) => region === session.region)) state.forgetRegion(session.region)
  }
  emit({ type: 'down', stack, regions: regionNames(sites), removed, left, handedOver })
  return left.every(({ intended }) => intended) ? EXIT.done : EXIT.failed
}

/** Removes part of a stack, and warns of each resource that stays. Says whether all that should go has gone. */
export async function removeSome(
  stack: string,
  sites: readonly StackRegion[],
  includes: Teardown['includes'],
  how: Pick<Teardown, 'force' | 'drains' | 'emit'>,
) {
  const { left } = await tearDownRegions(sites, { ...how, stack, includes, listedBy: 0, deleteVolumes: false })
  for (const { kind, name, id, reason } of left) {
    how.emit(warningEvent(`${kind} ${name} (${id}) stays: ${reason}`))
  }
  return left.every(({ intended }) => intended)
}

/** Trouble in one region does not stop the work in the others. */
async function tearDownRegions(sites: readonly StackRegion[], teardown: Teardown): Promise<Removal> {
  const removals = await allSettled(sites.map((site) => tearDown(site, teardown)))
  return {
    removed: removals.reduce((sum, { removed }) => sum + removed, 0),
    left: removals.flatMap(({ left }) => left),
  }
}
