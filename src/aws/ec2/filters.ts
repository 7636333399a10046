import type { Filter } from '@aws-sdk/client-ec2'
import { chunks } from '../../core/lists.ts'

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
