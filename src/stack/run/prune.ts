// What `--prune` takes. `plan` and `up` both ask here, so that the one foretells the other.
import { instances } from '../../aws/ec2/instance.ts'
import type { ResourceKind } from '../../aws/resource-kind.ts'
import { stackOf } from '../../aws/tags.ts'
import { warningEvent } from '../../core/events.ts'
import type { PlanRow } from '../../core/stack-events.ts'
import { type Asking, mayDestroy } from '../consent.ts'
import { doomed, removeSome } from '../down.ts'
import { allOwned, type ListedRegion } from '../find-stack.ts'
import { isGuarded, type OwnedResource, PROTECTED, parentOf, rowOf, whyKept, withoutParts } from '../owned.ts'
import { stillInUse } from '../teardown/in-use.ts'
import { type Coverage, findOrphans } from './orphans.ts'
import type { StackRun } from './stack-run.ts'

/** What became of a stack once its plays had run. */
export interface Tidied {
  readonly removed: boolean
  /** False if something that should have gone is still there. */
  readonly clean: boolean
  readonly attention: readonly PlanRow[]
}

/** The orphans that `--prune` leaves, because they are protected or something that stays still uses them, with the reason by id. */
export async function orphansInUse(run: StackRun, orphans: readonly OwnedResource[], sites: readonly ListedRegion[]) {
  // Under `up` the steps have been taken, and the listings show it.
  const pending = run.readOnly ? run.steps : []
  const idsOf = (actions: RegExp) => new Set(pending.filter(({ action }) => actions.test(action)).map(({ id }) => id))
  const [ending, changing] = [idsOf(/^(remove|replace)$/), idsOf(/^change$/)]
  const isDisplaced = ({ kind }: OwnedResource) =>
    kind.displacesOthers === true &&
    pending.some((step) => step.kind === kind.label && /^(create|change)$/.test(step.action))

  const guarded = run.roll.flags.force ? [] : orphans.filter(isGuarded)
  const lists = sites.map(({ session, owned }) => {
    const here = new Set(run.steps.filter(({ region }) => region === session.region).map(({ id }) => id))
    function asTheyWillBe(kind: ResourceKind, listed: OwnedResource[]) {
      // A plan foresees how an instance changes. What anything else that changes uses now is no guide.
      const known = listed.filter(({ id }) => kind === instances || !changing.has(id))
      const foreseen = [...run.foreseen.values()].filter((each) => each.kind === kind && here.has(each.id))
      const byId = new Map([...known, ...foreseen].map((each) => [each.id, each]))
      return [...byId.values()].filter(({ id }) => !ending.has(id))
    }
    const victims = orphans.filter((each) => owned.includes(each) && !guarded.includes(each))
    const givesUp = ({ resource }: OwnedResource) => stackOf(resource) === run.stack
    return stillInUse(session, victims, { owned, asTheyWillBe, givesUp, isDisplaced })
  })
  const reasons = new Map((await Promise.all(lists)).flatMap((each) => [...each]))
  for (const { id } of guarded) reasons.set(id, PROTECTED)
  for (const orphan of orphans) {
    const ofParent = reasons.get(parentOf(orphan) ?? '')
    if (ofParent) reasons.set(orphan.id, ofParent)
  }
  return reasons
}

/** With `inUse`, the rows are for a run with `--prune`. */
export function orphanRows(orphans: readonly OwnedResource[], inUse?: ReadonlyMap<string, string>): PlanRow[] {
  return withoutParts(orphans).map((orphan) => {
    const reason = inUse?.get(orphan.id) ?? whyKept(orphan)
    const goes = inUse !== undefined && reason === undefined
    return { ...rowOf(orphan), action: goes ? 'prune' : 'orphan', details: reason === undefined ? [] : [reason] }
  })
}

/** Finds the orphans. With `asking`, which `--prune` gives, it removes those that are free. */
export async function prune(
  run: StackRun,
  coverage: Coverage,
  sites: readonly ListedRegion[],
  asking: Asking | undefined,
): Promise<Tidied> {
  const { orphans, doubt } = findOrphans(allOwned(sites), coverage)
  if (!asking) return { removed: false, clean: true, attention: orphanRows(orphans) }
  if (doubt) asking.emit(warningEvent(`${doubt} That is not pruned.`))
  const inUse = await orphansInUse(run, orphans, sites)
  const free = orphans.filter(({ id }) => !inUse.has(id))
  const staying = orphanRows(orphans, inUse).filter(({ action }) => action === 'orphan')
  const { force } = run.roll.flags
  const resources = doomed(free, { deleteVolumes: false, force })
  if (resources.length === 0) return { removed: false, clean: true, attention: staying }
  if (!(await mayDestroy(asking, '--prune', run.stack, resources))) {
    return { removed: false, clean: true, attention: orphanRows(orphans) }
  }
  const ids = new Set(free.map(({ id }) => id))
  const clean = await removeSome(run.stack, sites, ({ id }) => ids.has(id), {
    force,
    drains: 'must',
    emit: asking.emit,
  })
  return { removed: true, clean, attention: staying }
}
