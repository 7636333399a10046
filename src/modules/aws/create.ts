import { rememberMade } from '../../aws/ec2/just-made.ts'
import { ec2Service } from '../../aws/ec2/service.ts'
import { placeholderId } from '../../aws/placeholders.ts'
import { startRemoval } from '../../aws/removal.ts'
import { isStanding, type ResourceKind } from '../../aws/resource-kind.ts'
import { isInDoubt, refusedWith } from '../../aws/runtime/errors.ts'
import { lookUntil, waitFor } from '../../aws/runtime/wait.ts'
import { type Tagged, type Tags, tagList, tagOf } from '../../aws/tags.ts'
import { MusterError, messageOf } from '../../core/errors.ts'
import { TAG } from '../../core/ownership.ts'
import { shortHash } from '../../core/short-hash.ts'
import { sleep } from '../../core/sleep.ts'
import type { Aws } from './aws-module.ts'
import { claimKind, isOurs, note } from './lifecycle.ts'
import { rememberPlanned } from './named.ts'

type TagList = ReturnType<typeof tagList>

export interface Creation<T> {
  /** What the user calls it. */
  readonly name: string
  /** What tells it from every other of its kind in the stack. By default its name, or for a global service, nothing. */
  readonly slot?: string
  readonly tags?: Tags | undefined
  /** For the plan, as in `10.0.0.0/16`. */
  readonly details?: readonly string[]
  /** Makes the one call that creates it, and gives at least enough of it to find it again. */
  send(Tags: TagList): Promise<T | undefined>
  /** The look-up that found nothing a moment ago. It is repeated after a lost reply or a conflict. */
  find(): Promise<T | undefined>
  /** The codes with which AWS refuses a second one. Where it has none, twins are looked for afterwards. */
  readonly conflicts?: readonly string[]
  /** How long it may take to be listed, if the task says. */
  readonly seconds?: number
  /** What it would look like, for check mode and `plan`. */
  planned(id: string, Tags: TagList): T
}

export const LONGEST_PLAIN_SLOT = 200

/** A slot's name as a tag and a filter can hold it. */
export function slotTag(slot: string): string {
  const plain = slot
    .replace(/[*?\\[\]\p{Cc}]/gu, '_')
    .slice(0, LONGEST_PLAIN_SLOT)
    .toWellFormed()
    .trim()
  return plain === slot ? slot : `${plain}~${shortHash(slot, 12)}`
}

/** The user's tags and, in a stack, those that say whose the resource is. */
export function creationTags({ stack, session }: Aws, kind: ResourceKind, slot: string | undefined, tags?: Tags) {
  const all = new Map([...(tags ?? []), ...(stack?.tagsFor(kind, session.region) ?? [])])
  return stack && slot !== undefined ? all.set(TAG.slot, slotTag(slot)) : all
}

/** Creates a resource exactly once, tagged by the same call, and returns it as a describe call shows it. */
export async function create<T extends Tagged>(aws: Aws, kind: ResourceKind<T>, creation: Creation<T>): Promise<T> {
  const { name, slot = kind.service.scope === 'global' ? undefined : name, details = [] } = creation
  await claimKind(aws, kind, () => creation.planned('', []))
  const tags = creationTags(aws, kind, slot, creation.tags)
  const resource = aws.task.check
    ? creation.planned(placeholderId(kind.idPrefix), tagList(tags))
    : await createOnce(aws, kind, creation, tags)
  if (aws.task.check) rememberPlanned(aws, kind, resource)
  note(aws, kind, resource, { action: isOurs(aws, resource) ? 'create' : 'use', name, details })
  return resource
}

const MOST_ATTEMPTS = 3

async function createOnce<T extends Tagged>(
  aws: Aws,
  kind: ResourceKind<T>,
  creation: Creation<T>,
  tags: Map<string, string>,
) {
  const { session } = aws
  const slot = creation.conflicts === undefined ? tags.get(TAG.slot) : undefined
  for (let attempt = 1; ; attempt++) {
    if (slot !== undefined) tags.set(TAG.created, new Date().toISOString())
    let sent: T | undefined
    try {
      sent = await creation.send(tagList(tags))
    } catch (error) {
      if (!isInDoubt(error) && !refusedWith(error, ...(creation.conflicts ?? []))) throw error
      sent = await lookUntil(session, session.lagMs, creation.find)
      if (sent === undefined && !isInDoubt(error)) throw error
      if (sent === undefined && attempt === MOST_ATTEMPTS) {
        const message = `gave up on the ${kind.label} ${creation.name} after ${attempt} attempts: ${messageOf(error)}`
        throw new MusterError(message, { hint: 'Run again. What those attempts made will be found.', cause: error })
      }
      if (sent === undefined) continue
      if (!isInDoubt(error)) return sent
    }
    if (sent === undefined) throw new MusterError(`${kind.service.name} did not name the ${kind.label} that it made`)
    const made = await untilListed(aws, kind, sent, creation.seconds)
    if (kind.service === ec2Service) rememberMade(session, kind, made)
    return slot === undefined ? made : oldestTwin(aws, kind, made, slot)
  }
}

function untilListed<T extends Tagged>(
  aws: Aws,
  kind: ResourceKind<T>,
  sent: T,
  seconds = (60 * aws.session.lagMs) / 1000,
) {
  const id = kind.idOf(sent)
  aws.session.created.add(id)
  return waitFor(aws.session, `${kind.service.name} to list ${id}`, seconds, () => kind.refresh(aws.session, sent))
}

/** Another `up` may have filled the same slot. Both see the same winner, and the loser removes its own. */
async function oldestTwin<T extends Tagged>(aws: Aws, kind: ResourceKind<T>, own: T, slot: string): Promise<T> {
  const { session } = aws
  // An older twin's call may still be on its way.
  await sleep(session.lagMs / 4, session.signal)
  const rank = (twin: T) => `${tagOf(twin, TAG.created)} ${kind.idOf(twin)}`
  const winner = (await listInSlot(aws, kind, slot)).reduce(
    (best, twin) => (rank(twin) < rank(best) ? twin : best),
    own,
  )
  if (winner !== own) await startRemoval(session, kind, own)
  return winner
}

/** What the stack has in a slot, which is given as its tag holds it. Outside a stack there is nothing to go by. */
export async function listInSlot<T extends Tagged>(aws: Aws, kind: ResourceKind<T>, slot: string): Promise<T[]> {
  const listed = aws.stack ? await kind.listOwned(aws.session, aws.stack.stack) : []
  return listed.filter((each) => isOurs(aws, each) && tagOf(each, TAG.slot) === slot && isStanding(kind, each))
}

/** Of several that match one task, the one that every run will choose: the stack's own first, then the oldest. */
export function preferred<T extends Tagged>(aws: Aws, kind: ResourceKind<T>, found: readonly T[]): T | undefined {
  const rank = (each: T) => `${isOurs(aws, each) ? 0 : 1} ${tagOf(each, TAG.created)} ${kind.idOf(each)}`
  return found.toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1))[0]
}
