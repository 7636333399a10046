import type { LimitFunction } from 'p-limit'
import { allSettled } from '../../core/all-settled.ts'

/** Starts the work in order, as fast as the limit lets it. */
export function inTurns<Item, T>(limit: LimitFunction, items: readonly Item[], work: (item: Item) => Promise<T>) {
  return allSettled(items.map((item) => limit(work, item)))
}
