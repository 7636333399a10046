import type { Tag } from '@aws-sdk/client-iam'
import type { Account } from '../api/accounts.ts'
import { invalidInput, limitExceeded } from './errors.ts'
import type { Handlers } from './handlers.ts'
import { page } from './listing.ts'
import { profileNamed, roleNamed } from './lookups.ts'
import type { Entity } from './records.ts'

const MOST_TAGS = 50

/** Two keys that differ only in case are one key on a role, and two on an instance profile. */
const SAME_KEY = { role: (key = '') => key.toLowerCase(), profile: (key = '') => key }
type Kind = keyof typeof SAME_KEY

export function mergedTags(kind: Kind, present: readonly Tag[], added: readonly Tag[] = []): Tag[] {
  const byKey = (tags: readonly Tag[]) => new Map(tags.map((tag) => [SAME_KEY[kind](tag.Key), tag]))
  if (byKey(added).size < added.length) throw invalidInput('Duplicate tag keys found.')
  if (added.some(({ Key = '' }) => /^aws:/i.test(Key)))
    throw invalidInput("Tag keys that start with 'aws:' are reserved.")
  const tags = [...byKey([...present, ...added]).values()]
  if (tags.length > MOST_TAGS) throw limitExceeded('TagsPerEntity', MOST_TAGS)
  return tags
}

/** IAM leaves out the list of an entity that has no tags. */
export const shownTags = ({ tags }: Entity) => (tags.length ? tags : undefined)

function tag(kind: Kind, entity: Entity, added: readonly Tag[] | undefined): void {
  entity.tags = mergedTags(kind, entity.tags, added)
}

function untag(kind: Kind, entity: Entity, keys: readonly string[] = []): void {
  const going = keys.map(SAME_KEY[kind])
  entity.tags = entity.tags.filter(({ Key }) => !going.includes(SAME_KEY[kind](Key)))
}

function listTags(account: Account, { tags }: Entity, request: Parameters<typeof page>[1]) {
  const { items, ...paging } = page(account, request, tags, ({ Key = '' }) => Key)
  return { Tags: items, ...paging }
}

export const tagActions = {
  TagRole: (account, { RoleName, Tags }) => tag('role', roleNamed(account, RoleName, 'write'), Tags),
  UntagRole: (account, { RoleName, TagKeys }) => untag('role', roleNamed(account, RoleName, 'write'), TagKeys),
  ListRoleTags: (account, request) => listTags(account, roleNamed(account, request.RoleName, 'read'), request),

  TagInstanceProfile: (account, { InstanceProfileName, Tags }) =>
    tag('profile', profileNamed(account, InstanceProfileName, 'write'), Tags),
  UntagInstanceProfile: (account, { InstanceProfileName, TagKeys }) =>
    untag('profile', profileNamed(account, InstanceProfileName, 'write'), TagKeys),
  ListInstanceProfileTags: (account, request) =>
    listTags(account, profileNamed(account, request.InstanceProfileName, 'read'), request),
} satisfies Handlers
