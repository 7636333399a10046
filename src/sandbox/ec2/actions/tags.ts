import type { ResourceType, Tag, TagSpecification } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { invalidValue } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { Resource } from '../records.ts'
import type { Region } from '../region.ts'
import type { Handlers } from './handlers.ts'

const MOST_TAGS = 50
const MOST_RESOURCES = 1000

/** EC2 leaves out the list of a resource that has no tags. */
const listed = (tags: Tag[]) => (tags.length ? tags : undefined)

function merged(present: readonly Tag[] = [], added: readonly Tag[]): Tag[] | undefined {
  const values = new Map(present.map(({ Key, Value }) => [Key, Value]))
  for (const { Key = '', Value = '' } of added) {
    if (Key === '' || Key.length > 128) throw invalidValue('A tag key is from 1 to 128 characters')
    if (Value.length > 256) throw invalidValue('A tag value is at most 256 characters')
    if (/^aws:/i.test(Key)) throw invalidValue("Tag keys that start with 'aws:' are reserved")
    values.set(Key, Value)
  }
  if (values.size > MOST_TAGS) throw new ApiError('TagLimitExceeded', `A resource has at most ${MOST_TAGS} tags`)
  return listed([...values].map(([Key, Value]) => ({ Key, Value })))
}

/** The tags that a creating call gives to its resource of this type. `allowed` are all the types that it makes. */
export function tagsFor(
  { TagSpecifications = [] }: { TagSpecifications?: TagSpecification[] | undefined },
  type: ResourceType,
  allowed: readonly ResourceType[] = [type],
): Tag[] | undefined {
  for (const { ResourceType, Tags = [] } of TagSpecifications) {
    if (!ResourceType || !allowed.includes(ResourceType)) {
      throw invalidValue(`'${ResourceType}' is not a valid taggable resource type for this operation`)
    }
    if (Tags.length === 0) throw invalidValue('A tag specification must have at least one tag')
    if (new Set(Tags.map(({ Key }) => Key)).size < Tags.length) throw invalidValue('A tag key is given twice')
  }
  const own = TagSpecifications.filter(({ ResourceType }) => ResourceType === type)
  if (own.length > 1) throw invalidValue(`The resource type '${type}' is given twice in the tag specifications`)
  return merged([], own[0]?.Tags ?? [])
}

function resourcesNamed(region: Region, ids: readonly string[] = []): Resource[] {
  if (ids.length > MOST_RESOURCES) throw invalidValue(`A call takes at most ${MOST_RESOURCES} resource ids`)
  return ids.map((id) => {
    const table = region.tables.find(({ kind }) => id.startsWith(`${kind.prefix}-`))
    if (!table) throw new ApiError('InvalidID', `The ID '${id}' is not valid`)
    return table.get(id)
  })
}

const FILTERS = {
  ...TAG_FILTERS,
  key: 'Key',
  value: 'Value',
  'resource-id': 'ResourceId',
  'resource-type': 'ResourceType',
}

export const tagActions = {
  CreateTags(region, { Resources, Tags = [] }) {
    const updates = resourcesNamed(region, Resources).map((resource) => ({
      resource,
      tags: merged(resource.Tags, Tags),
    }))
    for (const { resource, tags } of updates) resource.Tags = tags
  },

  DeleteTags(region, { Resources, Tags }) {
    const goes = (tag: Tag) =>
      !Tags || Tags.some(({ Key, Value = tag.Value }) => Key === tag.Key && Value === tag.Value)
    for (const resource of resourcesNamed(region, Resources)) {
      resource.Tags = listed(resource.Tags?.filter((tag) => !goes(tag)) ?? [])
    }
  },

  DescribeTags(region, request) {
    const rows = region.tables.flatMap((table) =>
      table.visible().flatMap(({ id, Tags = [] }) =>
        Tags.map((tag) => ({
          ...tag,
          id: `${id} ${tag.Key}`,
          ResourceId: id,
          ResourceType: table.kind.type,
          Tags: [tag],
        })),
      ),
    )
    const { items, NextToken } = page(region, request, { items: rows, filters: FILTERS })
    return { Tags: items, NextToken }
  },
} satisfies Handlers
