import { distance } from 'fastest-levenshtein'

/** The known name that `wrong` is most likely a slip for, if any is close enough. */
export function nearest(wrong: string, known: Iterable<string>): string | undefined {
  let best: string | undefined
  let bestDistance = Math.min(3, Math.max(1, Math.ceil(wrong.length / 3))) + 1
  for (const name of known) {
    const apart = distance(wrong.toLowerCase(), name.toLowerCase())
    if (apart < bestDistance && name !== wrong) [best, bestDistance] = [name, apart]
  }
  return best
}

export function didYouMean(wrong: string, known: Iterable<string>): string | undefined {
  const name = nearest(wrong, known)
  return name === undefined ? undefined : `Did you mean "${name}"?`
}
