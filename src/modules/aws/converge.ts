import type { ResourceKind } from '../../aws/resource-kind.ts'
import { AwsError } from '../../aws/runtime/errors.ts'
import { lookUntil } from '../../aws/runtime/wait.ts'
import { stackOf, type Tagged, type Tags } from '../../aws/tags.ts'
import type { Aws } from './aws-module.ts'
import { type Creation, create } from './create.ts'
import { type Change, isOurs, update } from './lifecycle.ts'

export interface Adjustment extends Change {
  /** It removes what the task does not mention, which a stack never does to a resource that was there before it. */
  readonly purges?: boolean
}

export interface Desired<T> {
  readonly name: string
  readonly tags?: Tags | undefined
  readonly purgeTags?: boolean | undefined
  /** Called only if there is nothing to start from, so it may insist on parameters that only creation needs. */
  creation(): Omit<Creation<T>, 'name' | 'tags'>
  /** What is still to be done. It is asked again after each round of changes. */
  adjustments(resource: T, isNew: boolean): Adjustment[] | Promise<Adjustment[]>
}

/** Creates the resource or brings it in line, and gives it as it then is. */
export async function converge<T extends Tagged>(
  aws: Aws,
  kind: ResourceKind<T>,
  found: T | undefined,
  wanted: Desired<T>,
) {
  const { name, tags, purgeTags } = wanted
  if (!found) {
    const made = await create(aws, kind, { ...wanted.creation(), name, tags })
    if (aws.task.check) return { changed: true, resource: made }
    const changes = await changesFor(aws, kind, made, wanted, true)
    for (const change of changes) await change.apply()
    return { changed: true, resource: changes.length > 0 ? await settled(aws, kind, made, wanted, changes) : made }
  }
  const changes = await changesFor(aws, kind, found, wanted, false)
  const { changed, resource } = await update(aws, kind, found, { name, tags, purgeTags, changes })
  if (aws.task.check || changes.length === 0) return { changed, resource }
  return { changed, resource: { ...(await settled(aws, kind, found, wanted, changes)), Tags: resource.Tags } }
}

async function changesFor<T extends Tagged>(
  aws: Aws,
  kind: ResourceKind<T>,
  resource: T,
  wanted: Desired<T>,
  isNew: boolean,
) {
  const adjustments = await wanted.adjustments(resource, isNew)
  const predatesStack = !isOurs(aws, resource) && stackOf(resource) === undefined
  const skipped = adjustments.filter(({ purges }) => purges && predatesStack)
  if (skipped.length > 0) {
    const list = skipped.map(({ what }) => what).join('; ')
    aws.task.warn(`${kind.label} ${wanted.name} existed before this stack, so this is not done: ${list}`)
  }
  return adjustments
    .filter((adjustment) => !skipped.includes(adjustment))
    .map((change): Change => ({ what: change.what, apply: () => change.apply().catch(forgiveIfDone(change)) }))

  // Another `up`, or an attempt whose reply was lost, may have made the same change a moment ago.
  function forgiveIfDone(change: Change) {
    return async (error: unknown) => {
      if (!(error instanceof AwsError) || !(await look(aws, kind, resource, wanted, [change])).done) throw error
    }
  }
}

async function look<T extends Tagged>(
  aws: Aws,
  kind: ResourceKind<T>,
  resource: T,
  wanted: Desired<T>,
  changes: Change[],
) {
  const current = (await kind.refresh(aws.session, resource)) ?? resource
  const left = await wanted.adjustments(current, false)
  return { current, done: !left.some(({ what }) => changes.some((change) => change.what === what)) }
}

/** A describe may not show a change at once. */
async function settled<T extends Tagged>(
  aws: Aws,
  kind: ResourceKind<T>,
  resource: T,
  wanted: Desired<T>,
  changes: Change[],
) {
  let latest = resource
  await lookUntil(aws.session, 2 * aws.session.lagMs, async () => {
    const { current, done } = await look(aws, kind, resource, wanted, changes)
    latest = current
    return done || undefined
  })
  return latest
}
