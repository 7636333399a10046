import { isPlaceholder } from '../../aws/placeholders.ts'
import { removeOnceFree, startRemoval } from '../../aws/removal.ts'
import type { ResourceKind, TagChange } from '../../aws/resource-kind.ts'
import { belongsTo, stackOf, type Tagged, type Tags, tagList, tagOf, tagsOf } from '../../aws/tags.ts'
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
export const isOurs = ({ stack, session }: Aws, resource: Tagged): boolean =>
  !stack || belongsTo(resource, stack.stack, session.region)

export function note<T extends Tagged>(
  aws: Aws,
  kind: ResourceKind<T>,
  resource: T,
  step: Pick<Step, 'action' | 'name' | 'details' | 'flag'>,
) {
  if (isOurs(aws, resource)) aws.stack?.checkOrigin(tagOf(resource, TAG.origin))
  const noted: Step = { ...step, kind: kind.label, region: aws.session.region, id: kind.idOf(resource) }
  noteStep(aws, noted)
  return noted
}

/** A dry run still names what exists, which is then no orphan. Nothing else that it foresees is the stack's plan. */
export function noteStep({ stack, task }: Aws, step: Step): void {
  if (!task.dryRun) stack?.note(step)
  else if (!isPlaceholder(step.id) && step.kind !== 'tags') {
    stack?.note(step.action === 'use' ? step : { ...step, action: 'keep', details: [], flag: undefined })
  }
}

/** The stack has, or is about to have, a resource of this kind. */
export async function claimKind<T extends Tagged>(aws: Aws, kind: ResourceKind<T>, resource: () => T): Promise<void> {
  const { manages, stack, session, task } = aws
  if (!manages.includes(kind))
    throw new Error(`The module of "${task.name}" does not declare that it manages ${kind.id}`)
  if (!task.dryRun) await stack?.recordKind(kind, session.region, kind.isGenerated?.(resource()))
}

/** Under `up`, fails if the resource belongs to another stack. */
export function refuseIfForeign<T extends Tagged>(aws: Aws, kind: ResourceKind<T>, resource: T, deed: string): void {
  const owner = stackOf(resource)
  if (owner === undefined || isOurs(aws, resource)) return
  const home = owner === aws.stack?.stack ? tagOf(resource, TAG.region) : undefined
  const whose = `the stack "${owner}"${home ? ` in ${home}` : ''}`
  const ifSame = home ? ` If that is this stack, give the task the region ${home}.` : ''
  throw new MusterError(`${spoken(kind, resource)} belongs to ${whose}, so this stack cannot ${deed}`, {
    hint: `Give this stack one of its own, under another name.${ifSame}`,
  })
}

/** A global service's ids mean little to a reader. */
const spoken = <T extends Tagged>(kind: ResourceKind<T>, resource: T) =>
  `${kind.label} ${(kind.service.scope === 'global' && kind.nameOf?.(resource)) || kind.idOf(resource)}`

/** Under `up`, fails unless this stack created the resource. */
export function refuseUnlessOurs<T extends Tagged>(aws: Aws, kind: ResourceKind<T>, resource: T, deed: string): void {
  refuseIfForeign(aws, kind, resource, deed)
  if (isOurs(aws, resource)) return
  throw new MusterError(`this stack did not create ${spoken(kind, resource)}, so it cannot ${deed}`, {
    hint: 'Use another name, or do it on purpose with "muster run".',
  })
}

/**
 * Brings a resource that exists in line, and returns it with its new tags. Call it even when nothing differs:
 * that is how the stack learns that the resource is still wanted.
 */
export async function update<T extends Tagged>(aws: Aws, kind: ResourceKind<T>, found: T, wanted: Update) {
  let tagging = retag((change) => writeTags(aws, kind, found, change), tagsOf(found), wanted)
  if (tagging.changes.length > 0 && !isOurs(aws, found) && stackOf(found) === undefined) {
    aws.task.warn(`${kind.label} ${wanted.name} existed before this stack, so its tags are left as they are`)
    tagging = { tags: tagsOf(found), changes: [] }
  }
  const changes = [...(wanted.changes ?? []), ...tagging.changes]
  const details = changes.map(({ what }) => what)
  if (changes.length > 0) refuseIfForeign(aws, kind, found, `change it (${details.join('; ')})`)
  const unchanged = isOurs(aws, found) ? 'keep' : 'use'
  note(aws, kind, found, { action: changes.length > 0 ? 'change' : unchanged, name: wanted.name, details })
  if (isOurs(aws, found) && aws.manages.includes(kind)) await claimKind(aws, kind, () => found)
  for (const change of aws.task.check ? [] : changes) await change.apply()
  return { changed: changes.length > 0, resource: { ...found, Tags: tagList(tagging.tags) } }
}

export async function remove<T extends Tagged>(
  aws: Aws,
  kind: ResourceKind<T>,
  found: T,
  name: string,
  removal = () => startRemoval(aws.session, kind, found),
): Promise<void> {
  refuseUnlessOurs(aws, kind, found, 'remove it')
  const step = note(aws, kind, found, { action: 'remove', name, details: [] })
  if (aws.task.check) return
  aws.stack?.announceRemoval([step])
  const refusal = await removeOnceFree(aws.session, kind, found, { removal, unexplainedLags: kind.blockers ? 1.5 : 0 })
  if (refusal?.blockers?.names.length) refusal.error.message += `. It is held by ${refusal.blockers.names.join(', ')}`
  if (refusal) throw refusal.error
  aws.session.created.delete(kind.idOf(found))
}

/** One that has its parent's tags has none to write. */
export async function writeTags<T extends Tagged>(
  { session }: Aws,
  kind: ResourceKind<T>,
  resource: T,
  change: TagChange,
) {
  if (kind.ownership.by !== 'parent')
    await kind.ownership.write(session, [{ id: kind.idOf(resource), resource }], change)
}

/** The calls that turn one set of tags into another. AWS's own tags and muster's are never purged. */
export function retag(
  write: (change: TagChange) => Promise<void>,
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
    changes.push({ what, apply: () => write({ set: new Map(set) }) })
  }
  if (stale.length > 0) {
    changes.push({ what: `untag ${stale.join(', ')}`, apply: () => write({ unset: stale }) })
  }
  return { changes, tags: new Map([...found, ...set].filter(([key]) => !isStale(key))) }
}

/** The change of one setting, if the task gives it and it differs. */
export const changeIf = <T>(
  name: string,
  found: T | undefined,
  wanted: T | undefined,
  apply: (wanted: T) => Promise<unknown>,
): Change[] =>
  wanted === undefined || found === wanted
    ? []
    : [{ what: `${name}: ${found ?? 'none'} -> ${wanted}`, apply: () => apply(wanted) }]
