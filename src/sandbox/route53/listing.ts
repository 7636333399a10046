import type { Account } from '../api/accounts.ts'
import { invalidInput } from './errors.ts'

interface Listing<T> {
  readonly items: readonly T[]
  /** Items are in order of the first part, then of the second, and so on. */
  readonly position: (item: T) => readonly string[]
  /** The page starts with the first item that is not before this position. */
  readonly from: readonly string[]
  readonly longestPage: number
}

/** One page, and the item with which the next one starts. */
export function page<T>(
  { world }: Account,
  wanted: number | undefined,
  { items, position, from, longestPage }: Listing<T>,
) {
  if (wanted !== undefined && (!Number.isInteger(wanted) || wanted < 1)) {
    throw invalidInput(`maxitems must be a whole number above 0, not ${wanted}`)
  }
  const MaxItems = Math.min(wanted ?? longestPage, longestPage)
  const start = from.join('\0')
  const rest = items
    .map((item) => ({ item, key: position(item).join('\0') }))
    .filter(({ key }) => key >= start)
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ item }) => item)
  const size = Math.min(MaxItems, world.faults.shortPages ?? MaxItems)
  return { items: rest.slice(0, size), next: rest.at(size), IsTruncated: rest.length > size, MaxItems }
}
