export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size))
}

export const unlessEmpty = <T>(items: T[] | undefined): T[] | undefined => (items?.length ? items : undefined)

/** As in `a, b, c and 4 more`. */
export const firstFew = (names: readonly string[], most: number): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '')

export function firstNames(named: readonly { readonly name: string }[], most: number): string {
  const names = named.map(({ name }) => name)
  return firstFew(names, most)
}

/** The items of `a, b,c`, trimmed, and without empty ones. */
export const splitAtCommas = (text: string): string[] => text.split(',').flatMap((item) => item.trim() || [])

/** The items by their keys, both in the order of first appearance. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key) ?? []
    groups.set(key, group)
    group.push(item)
  }
  return groups
}
