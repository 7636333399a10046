import type { Filter } from '@aws-sdk/client-ec2'
import { ApiError } from '../api/api-error.ts'
import { invalidCombination, invalidValue } from './errors.ts'
import { applyFilters, type FilterPaths } from './filters.ts'
import type { Region } from './region.ts'

interface Query {
  readonly Filters?: Filter[] | undefined
  readonly MaxResults?: number | undefined
  readonly NextToken?: string | undefined
}

interface Listing<T> {
  readonly items: T[]
  readonly filters: FilterPaths
  /** The ids that the request named, which rule out MaxResults. */
  readonly ids?: readonly string[] | undefined
  readonly longestPage?: number
}

/** A token names the last id sent, so that what is made or removed between two pages shifts nothing. */
interface Cursor {
  readonly after: string
  readonly emptyPageSent: boolean
}

const toToken = ({ after, emptyPageSent }: Cursor) =>
  Buffer.from(`page${Number(emptyPageSent)}${after}`).toString('base64')

function fromToken(token: string | undefined): Cursor {
  if (!token) return { after: '', emptyPageSent: false }
  const [, flag, after] = /^page([01])(.*)$/s.exec(Buffer.from(token, 'base64').toString()) ?? []
  if (after === undefined) throw new ApiError('InvalidPaginationToken', 'The pagination token is not valid')
  return { after, emptyPageSent: flag === '1' }
}

/** One page of a describe call, in order of id, which like EC2's order says nothing about age. */
export function page<T extends { readonly id: string }>(
  { world }: Region,
  { Filters, MaxResults, NextToken }: Query,
  { items, filters, ids, longestPage = 1000 }: Listing<T>,
): { items: T[]; NextToken?: string } {
  if (MaxResults !== undefined && ids?.length) throw invalidCombination('Ids cannot be used with MaxResults')
  if (MaxResults !== undefined && (MaxResults < 5 || MaxResults > longestPage)) {
    throw invalidValue(`MaxResults must be from 5 to ${longestPage}, not ${MaxResults}`)
  }
  const { after, emptyPageSent } = fromToken(NextToken)
  const rest = applyFilters(items, Filters, filters)
    .filter(({ id }) => id > after)
    .sort((a, b) => (a.id < b.id ? -1 : 1))
  const shortPages = ids?.length ? undefined : world.faults.shortPages
  if (shortPages && !emptyPageSent) return { items: [], NextToken: toToken({ after, emptyPageSent: true }) }

  const sent = rest.slice(0, Math.min(MaxResults ?? rest.length, shortPages ?? rest.length))
  const last = sent.at(-1)
  if (!last || sent.length === rest.length) return { items: sent }
  return { items: sent, NextToken: toToken({ after: last.id, emptyPageSent: false }) }
}
