import { isReservedTag, TAG } from '../core/ownership.ts'

export type Tags = ReadonlyMap<string, string>

/** EC2's limits for one resource. */
export const MOST_TAGS = 50
export const LONGEST_TAG_KEY = 128
export const LONGEST_TAG_VALUE = 256

/** As every service spells it. */
export interface Tag {
  readonly Key?: string | undefined
  readonly Value?: string | undefined
}

export interface Tagged {
  readonly Tags?: Tag[] | undefined
}

export const tagsOf = ({ Tags = [] }: Tagged): Map<string, string> =>
  new Map(Tags.map(({ Key = '', Value = '' }) => [Key, Value]))

/** Without those by which muster knows its own. */
export const userTagsOf = (resource: Tagged): Map<string, string> =>
  new Map([...tagsOf(resource)].filter(([key]) => !isReservedTag(key)))

export const tagOf = ({ Tags }: Tagged, key: string): string | undefined => Tags?.find(({ Key }) => Key === key)?.Value

export const stackOf = (resource: Tagged): string | undefined => tagOf(resource, TAG.stack)

export const tagList = (tags: Iterable<readonly [string, string]>): { Key: string; Value: string }[] =>
  [...tags].map(([Key, Value]) => ({ Key, Value }))

/** A resource of a global service belongs to the stack of that name in one region only. */
export const belongsTo = (resource: Tagged, stack: string, region: string): boolean =>
  stackOf(resource) === stack && (tagOf(resource, TAG.region) ?? region) === region
