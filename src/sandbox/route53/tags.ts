import type { Account } from '../api/accounts.ts'
import { ApiError } from '../api/api-error.ts'
import { checkLength, invalidInput } from './errors.ts'
import type { Handlers } from './handlers.ts'
import { zoneOf } from './lookups.ts'
import type { Zone } from './records.ts'

const MOST_TAGS = 50
/** Of tags to add, of keys to remove and of resources to list. */
const MOST_IN_A_CALL = 10

function resourceOf(account: Account, type: string | undefined, id: string | undefined): Zone {
  if (type === 'healthcheck') throw new ApiError('NoSuchHealthCheck', `No health check found with ID: ${id}`, 404)
  if (type !== 'hostedzone') throw invalidInput(`ResourceType is hostedzone or healthcheck, not '${type}'`)
  return zoneOf(account, id)
}

const tagSetOf = ({ id, tags }: Zone) => ({
  ResourceType: 'hostedzone' as const,
  ResourceId: id,
  Tags: [...tags].map(([Key, Value]) => ({ Key, Value })),
})

export const tagActions = {
  ChangeTagsForResource(account, { ResourceType, ResourceId, AddTags, RemoveTagKeys }) {
    checkLength('AddTags', AddTags, 1, MOST_IN_A_CALL)
    checkLength('RemoveTagKeys', RemoveTagKeys, 1, MOST_IN_A_CALL)
    if (!AddTags && !RemoveTagKeys) throw invalidInput('Give AddTags, RemoveTagKeys or both')
    const zone = resourceOf(account, ResourceType, ResourceId)
    const tags = new Map([...zone.tags].filter(([key]) => !RemoveTagKeys?.includes(key)))
    for (const { Key = '', Value = '' } of AddTags ?? []) {
      checkLength('a tag key', Key, 1, 128)
      checkLength('a tag value', Value, 0, 256)
      if (/^aws:/i.test(Key)) throw invalidInput("Tag keys that start with 'aws:' are reserved")
      tags.set(Key, Value)
    }
    if (tags.size > MOST_TAGS) throw invalidInput(`A hosted zone has at most ${MOST_TAGS} tags`)
    zone.tags = tags
  },

  ListTagsForResource: (account, { ResourceType, ResourceId }) => ({
    ResourceTagSet: tagSetOf(resourceOf(account, ResourceType, ResourceId)),
  }),

  ListTagsForResources(account, { ResourceType, ResourceIds = [] }) {
    checkLength('ResourceIds', ResourceIds, 1, MOST_IN_A_CALL)
    return { ResourceTagSets: ResourceIds.map((id) => tagSetOf(resourceOf(account, ResourceType, id))) }
  },
} satisfies Handlers
