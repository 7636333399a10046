// `--down-on-failure`.
import { instances } from '../../aws/ec2/instance.ts'
import { tagOf } from '../../aws/tags.ts'
import type { Emit } from '../../core/events.ts'
import { TAG } from '../../core/ownership.ts'
import { doomed, removeSome } from '../down.ts'
import { allOwned, type ListedRegion } from '../find-stack.ts'
import { isA, type OwnedResource } from '../owned.ts'
import type { Tidied } from './prune.ts'
import type { StackRun } from './stack-run.ts'

export const NOTHING_REMOVED: Tidied = { removed: false, clean: true, attention: [] }

/** Removes what this run created. */
export async function rollBack(run: StackRun, sites: readonly ListedRegion[], emit: Emit): Promise<Tidied> {
  const { force } = run.roll.flags
  const isNew = createdBy(run, allOwned(sites))
  const resources = doomed(allOwned(sites).filter(isNew), { deleteVolumes: false, force })
  if (resources.length === 0) return NOTHING_REMOVED
  emit({ type: 'removing', stack: run.stack, resources })
  return {
    removed: true,
    clean: await removeSome(run.stack, sites, isNew, { force, drains: 'if able', emit }),
    attention: [],
  }
}

/** Tells what this run created from what was there before it, or came from another run at the same time. */
function createdBy(run: StackRun, owned: readonly OwnedResource[]): (each: OwnedResource) => boolean {
  const before = new Set(run.sites.flatMap((site) => site.before.map(({ id }) => id)))
  // A successor whose predecessor has gone is all that its slot has.
  const isNew = ({ id, resource }: OwnedResource) =>
    !before.has(id) &&
    run.sites.some(({ session }) => session.created.has(id)) &&
    !run.hasEnded(tagOf(resource, TAG.succeeds) ?? '')
  const launchOf = ({ resource }: OwnedResource) => tagOf(resource, TAG.slots) ?? tagOf(resource, TAG.slot)
  const launches = new Set(
    owned.filter((each) => isA(instances, each) && isNew(each)).flatMap((each) => launchOf(each) ?? []),
  )
  const cameWithLaunch = (each: OwnedResource) => !before.has(each.id) && launches.has(launchOf(each) ?? '')
  return (each) => isNew(each) || (!isA(instances, each) && cameWithLaunch(each))
}
