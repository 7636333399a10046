import type { Kind } from '../../aws/ec2/kind.ts'
import { ignoring } from '../../aws/runtime/errors.ts'
import { stackOf, type Tagged, type Tags, tagList, tagOf, tagsOf } from '../../aws/tags.ts'
import { MusterError } from '../../core/errors.ts'
import { isReservedTag, type Step, TAG } from '../../core/ownership.ts'
import type { Aws } from './aws-module.ts'

/** One difference between what is wanted and what was found, and the call that removes it. */
export interface Change {
  /** For the plan, as in `dns_support: false -> true`. */
  readonly what: string
  apply(): Promise<unknown>
}

export interface Update {
  /** What the user calls the resource. */
  readonly name: string
  /** Left alone if not given. */
  readonly tags?: Tags | undefined
  readonly purgeTags?: boolean | undefined
  readonly changes?: readonly Change[]
}

/** Whether the run may take things away from a resource. Outside a stack, the playbook's word is enough. */
export const isOurs = ({ stack }: Aws, resource: Tagged): boolean => !stack || stackOf(resource) === stack.stack

export function note<T extends Tagged>(
  aws: Aws,
  kind: Kind<T>,
  resource: T,
  step: Pick<Step, 'action' | 'name' | 'details'>,
) {
  if (isOurs(aws, resource)) aws.stack?.checkOrigin(tagOf(resource, TAG.origin))
  const noted: Step = { ...step, kind: kind.label, region: aws.ec2.region, id: kind.idOf(resource) }
  aws.stack?.note(noted)
  return noted
}

/** Under `up`, fails if the resource belongs to another stack. */
export function refuseIfForeign<T extends Tagged>(aws: Aws, kind: Kind<T>, resource: T, wish: string): void {
  const owner = stackOf(resource)
  if (owner === undefined || isOurs(aws, resource)) return
  throw new MusterError(
    `${kind.label} ${kind.idOf(resource)} belongs to the stack "${owner}", so this stack cannot ${wish}`,
    {
      hint: 'Give this stack one of its own, under another name.',
    },
  )
}

/** Under `up`, fails unless this stack created the resource. */
export function refuseUnlessOurs<T extends Tagged>(aws: Aws, kind: Kind<T>, resource: T, wish: string): void {
  refuseIfForeign(aws, kind, resource, wish)
  if (isOurs(aws, resource)) return
  throw new MusterError(`this stack did not create ${kind.label} ${kind.idOf(resource)}, so it cannot ${wish}`, {
    hint: 'Use another name, or do it on purpose with "muster run".',
  })
}

/**
 * Brings a resource that exists in line, and returns it with its new tags. Call it even when nothing differs:
 * that is how the stack learns that the resource is still wanted.
 */
export async function update<T extends Tagged>(aws: Aws, kind: Kind<T>, found: T, wanted: Update) {
  let tagging = retag(aws, kind.idOf(found), tagsOf(found), wanted)
  if (tagging.changes.length > 0 && !isOurs(aws, found) && stackOf(found) === undefined) {
    aws.task.warn(`${kind.label} ${wanted.name} existed before this stack, so its tags are left as they are`)
    tagging = { tags: tagsOf(found), changes: [] }
  }
  const changes = [...(wanted.changes ?? []), ...tagging.changes]
  const details = changes.map(({ what }) => what)
  if (changes.length > 0) refuseIfForeign(aws, kind, found, `change it (${details.join('; ')})`)
  const unchanged = isOurs(aws, found) ? 'keep' : 'use'
  note(aws, kind, found, { action: changes.length > 0 ? 'change' : unchanged, name: wanted.name, details })
  for (const change of aws.task.check ? [] : changes) await change.apply()
  return { changed: changes.length > 0, resource: { ...found, Tags: tagList(tagging.tags) } }
}

export async function remove<T extends Tagged>(aws: Aws, kind: Kind<T>, found: T, name: string): Promise<void> {
  refuseUnlessOurs(aws, kind, found, 'remove it')
  const step = note(aws, kind, found, { action: 'remove', name, details: [] })
  if (aws.task.check) return
  aws.stack?.announceRemoval([step])
  await kind.remove(aws.ec2, found).catch(ignoring('.NotFound'))
  aws.ec2.created.delete(kind.idOf(found))
}

/** The calls that turn one set of tags into another. AWS's own tags and muster's are never purged. */
export function retag(
  { ec2 }: Aws,
  id: string,
  found: Tags,
  { tags: wanted, purgeTags }: Pick<Update, 'tags' | 'purgeTags'>,
) {
  const set = [...(wanted ?? [])].filter(([key, value]) => found.get(key) !== value)
  const isStale = (key: string) =>
    purgeTags && wanted && !wanted.has(key) && !isReservedTag(key) && !key.startsWith('aws:')
  const stale = [...found.keys()].filter(isStale)
  const changes: Change[] = []
  if (set.length > 0) {
    const what = `tag ${set.map(([key, value]) => `${key}=${value}`).join(', ')}`
    changes.push({ what, apply: () => ec2.call('CreateTags', { Resources: [id], Tags: tagList(set) }) })
  }
  if (stale.length > 0) {
    const apply = () => ec2.call('DeleteTags', { Resources: [id], Tags: stale.map((Key) => ({ Key })) })
    changes.push({ what: `untag ${stale.join(', ')}`, apply })
  }
  return { changes, tags: new Map([...found, ...set].filter(([key]) => !isStale(key))) }
}
