import type { Filter } from '@aws-sdk/client-ec2'
import { matchesOf } from '../../computing/matching.ts'
import { chunks } from '../../core/lists.ts'
import type { Tags } from '../tags.ts'

/** EC2 takes 200 filter values in a call. */
const MOST_VALUES = 190

/** Filters whose values are plain text: EC2 would read `*` and `?` as wildcards. Those without a value are left out. */
export function exactly(wanted: Readonly<Record<string, string | readonly string[] | undefined>>): Filter[] {
  return Object.entries(wanted).flatMap(([Name, values]) =>
    values === undefined ? [] : [{ Name, Values: [values].flat().map((value) => value.replace(/[\\*?]/g, '\\$&')) }],
  )
}

/** Sets of filters, each small enough for one call, that together match the same. None if nothing can match. */
export function splitFilters(filters: readonly Filter[]): Filter[][] {
  const sizes = filters.map(({ Values = [] }) => Values.length)
  // EC2 ignores a filter that has no values, and so would match everything.
  if (sizes.includes(0)) return []
  if (sizes.reduce((sum, size) => sum + size, 0) <= MOST_VALUES || Math.max(...sizes) === 1) return [[...filters]]
  const widest = sizes.indexOf(Math.max(...sizes))
  const { Name, Values = [] } = filters[widest] ?? {}
  const room = MOST_VALUES - sizes.reduce((sum, size) => sum + size, -Values.length)
  return chunks([...new Set(Values)], Math.max(room, Math.min(MOST_VALUES / 2, Math.ceil(Values.length / 2)))).flatMap(
    (part) => splitFilters(filters.with(widest, { Name, Values: part })),
  )
}

/** Filters for resources that have all of these tags. */
export const withTags = (tags: Iterable<readonly [string, string]> = []): Filter[] =>
  exactly(Object.fromEntries(Array.from(tags, ([key, value]) => [`tag:${key}`, value])))

/** EC2's matching: `*` and `?` are wildcards, and a backslash makes the next character plain. */
function matches(pattern: string, text: string): boolean {
  const wildcards: Record<string, string> = { '*': '.*', '?': '.' }
  const plain = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`
  const source = pattern.replace(/\\(.)|./gsu, (each, escaped?: string) =>
    escaped ? plain(escaped) : (wildcards[each] ?? plain(each)),
  )
  return matchesOf(new RegExp(`^${source}$`, 'su'), text, 1).length > 0
}

export const matchesFilter = ({ Values = [] }: Filter, text: string | undefined): boolean =>
  text !== undefined && Values.some((pattern) => matches(pattern, text))

/** Whether a resource with these tags passes the filters that are about tags. */
export function admitsTags(filters: readonly Filter[], tags: Tags): boolean {
  return filters.every((filter) => {
    const { Name = '' } = filter
    const fits = (text: string | undefined) => matchesFilter(filter, text)
    if (Name === 'tag-key') return [...tags.keys()].some(fits)
    return !Name.startsWith('tag:') || fits(tags.get(Name.slice(4)))
  })
}
