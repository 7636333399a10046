import type { LimitFunction } from 'p-limit'

/** Like `Promise.all`, but nothing is still running when it rejects. */
export async function allSettled<T>(promises: readonly Promise<T>[]): Promise<T[]> {
  const settled = await Promise.allSettled(promises)
  return settled.map((each) => {
    if (each.status === 'rejected') throw each.reason
    return each.value
  })
}

/** Starts the work in order, as fast as the limit lets it. */
export function inTurns<Item, T>(limit: LimitFunction, items: readonly Item[], work: (item: Item) => Promise<T>) {
  return allSettled(items.map((item) => limit(work, item)))
}
