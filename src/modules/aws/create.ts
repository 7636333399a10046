import type { Tag, TagSpecification } from '@aws-sdk/client-ec2'
import { exactly } from '../../aws/ec2/filters.ts'
import { findById, type Kind } from '../../aws/ec2/kind.ts'
import { ignoring, isInDoubt, refusedWith } from '../../aws/runtime/errors.ts'
import { lookUntil, waitFor } from '../../aws/runtime/wait.ts'
import { type Tagged, type Tags, tagList, tagOf } from '../../aws/tags.ts'
import { MusterError, messageOf } from '../../core/errors.ts'
import { TAG } from '../../core/ownership.ts'
import { shortHash } from '../../core/short-hash.ts'
import { sleep } from '../../core/sleep.ts'
import type { Aws } from './aws-module.ts'
import { isOurs, note } from './lifecycle.ts'
import { rememberPlanned } from './named.ts'
import { placeholderId } from './placeholders.ts'

export interface Creation<T> {
  /** What the user calls it. */
  readonly name: string
  /** What tells it from every other of its kind in the stack. The name by default. */
  readonly slot?: string
  readonly tags?: Tags | undefined
  /** For the plan, as in `10.0.0.0/16`. */
  readonly details?: readonly string[]
  /** Makes the one call that creates it, and gives the new id. */
  send(TagSpecifications: TagSpecification[] | undefined): Promise<string | undefined>
  /** The look-up that found nothing a moment ago. It is repeated after a lost reply or a conflict. */
  find(): Promise<T | undefined>
  /** The codes with which EC2 refuses a second one. Where it has none, twins are looked for afterwards. */
  readonly conflicts?: readonly string[]
  /** What it would look like, for check mode and `plan`. */
  planned(id: string, Tags: Tag[]): T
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
export function creationTags({ stack }: Aws, slot: string, tags: Tags = new Map()): Map<string, string> {
  return new Map([...tags, ...(stack ? Object.entries({ ...stack.tags, [TAG.slot]: slotTag(slot) }) : [])])
}

/** Creates a resource exactly once, tagged by the same call, and returns it as a describe call shows it. */
export async function create<T extends Tagged>(aws: Aws, kind: Kind<T>, creation: Creation<T>): Promise<T> {
  const { name, slot = name, details = [] } = creation
  const tags = creationTags(aws, slot, creation.tags)
  const resource = aws.task.check
    ? creation.planned(placeholderId(kind.idPrefix), tagList(tags))
    : await createOnce(aws, kind, creation, tags)
  if (aws.task.check) rememberPlanned(aws, kind, resource)
  note(aws, kind, resource, { action: isOurs(aws, resource) ? 'create' : 'use', name, details })
  return resource
}

const MOST_ATTEMPTS = 3

async function createOnce<T extends Tagged>(aws: Aws, kind: Kind<T>, creation: Creation<T>, tags: Map<string, string>) {
  const { ec2 } = aws
  const mayHaveTwins = aws.stack !== undefined && creation.conflicts === undefined
  for (let attempt = 1; ; attempt++) {
    if (mayHaveTwins) tags.set(TAG.created, new Date().toISOString())
    let id: string
    try {
      id = (await creation.send(tags.size > 0 ? [{ ResourceType: kind.type, Tags: tagList(tags) }] : undefined)) ?? ''
    } catch (error) {
      if (!isInDoubt(error) && !refusedWith(error, ...(creation.conflicts ?? []))) throw error
      const found = await lookUntil(ec2, ec2.lagMs, creation.find)
      if (found === undefined && !isInDoubt(error)) throw error
      if (found === undefined && attempt === MOST_ATTEMPTS) {
        const message = `gave up on the ${kind.label} ${creation.name} after ${attempt} attempts: ${messageOf(error)}`
        throw new MusterError(message, { hint: 'Run again. What those attempts made will be found.', cause: error })
      }
      if (found === undefined) continue
      if (!isInDoubt(error)) return found
      id = kind.idOf(found)
    }
    ec2.created.add(id)
    const made = await waitFor(ec2, `EC2 to list ${id}`, (60 * ec2.lagMs) / 1000, () => findById(ec2, kind, id))
    return mayHaveTwins ? oldestTwin(aws, kind, made) : made
  }
}

/** Another `up` may have filled the same slot. Both see the same winner, and the loser removes its own. */
async function oldestTwin<T extends Tagged>(aws: Aws, kind: Kind<T>, own: T): Promise<T> {
  const { ec2 } = aws
  // An older twin's call may still be on its way.
  await sleep(ec2.lagMs / 4, ec2.signal)
  const slot = tagOf(own, TAG.slot)
  const listed = await kind.list(ec2, exactly({ [`tag:${TAG.stack}`]: aws.stack?.stack, [`tag:${TAG.slot}`]: slot }))
  const rank = (twin: T) => `${tagOf(twin, TAG.created)} ${kind.idOf(twin)}`
  const winner = listed
    .filter((twin) => isOurs(aws, twin) && tagOf(twin, TAG.slot) === slot)
    .reduce((best, twin) => (rank(twin) < rank(best) ? twin : best), own)
  if (winner !== own) await kind.remove(ec2, own).catch(ignoring('.NotFound'))
  return winner
}

/** Of several that match one task, the one that every run will choose: the stack's own first, then the oldest. */
export function preferred<T extends Tagged>(aws: Aws, kind: Kind<T>, found: readonly T[]): T | undefined {
  const rank = (each: T) => `${isOurs(aws, each) ? 0 : 1} ${tagOf(each, TAG.created)} ${kind.idOf(each)}`
  return found.toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1))[0]
}
