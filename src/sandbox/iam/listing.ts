import type { Account } from '../api/accounts.ts'
import { ApiError } from '../api/api-error.ts'

interface Paging {
  readonly Marker?: string | undefined
  readonly MaxItems?: number | undefined
}

/** A marker names the last item sent, so that what is made or removed between two pages shifts nothing. */
const toMarker = (after: string, emptyPageSent: boolean) =>
  Buffer.from(`page${Number(emptyPageSent)}${after}`).toString('base64')

function fromMarker(marker: string) {
  const [, flag, after] = /^page([01])(.*)$/s.exec(Buffer.from(marker, 'base64').toString()) ?? []
  if (after === undefined) throw new ApiError('ValidationError', 'Invalid Marker.')
  return { after, emptyPageSent: flag === '1' }
}

/** One page of a listing, in order of a key that is unique among the items. */
export function page<T>(
  { world }: Account,
  { Marker = toMarker('', false), MaxItems = 100 }: Paging,
  items: readonly T[],
  sortKey: (item: T) => string,
): { items: T[]; IsTruncated: boolean; Marker?: string } {
  const { after, emptyPageSent } = fromMarker(Marker)
  const { shortPages } = world.faults
  if (shortPages && !emptyPageSent) return { items: [], IsTruncated: true, Marker: toMarker(after, true) }
  const rest = items.filter((item) => sortKey(item) > after).sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1))
  const sent = rest.slice(0, Math.min(MaxItems, shortPages ?? MaxItems))
  const last = sent.at(-1)
  if (last === undefined || sent.length === rest.length) return { items: sent, IsTruncated: false }
  return { items: sent, IsTruncated: true, Marker: toMarker(sortKey(last), false) }
}
