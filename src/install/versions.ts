import { coerce, compare, parse, prerelease, type SemVer } from 'semver'
import { entryOf } from '../core/entry-of.ts'
import { MusterError } from '../core/errors.ts'

const read = (version: string): SemVer | null => parse(version, { loose: true }) ?? coerce(version)

const TESTS = { '==': [0], '=': [0], '': [0], '!=': [-1, 1], '>=': [0, 1], '<=': [-1, 0], '>': [1], '<': [-1] }

/** A range is as Galaxy writes it: `*`, a version, or comparisons with commas between them. */
export function satisfies(version: string, range = '*'): boolean {
  return range.split(',').every((part) => {
    const [, operator = '', bound = ''] = /^\s*([<>=!]=?)?\s*(\S*)\s*$/.exec(part) ?? []
    if (bound === '*') return true
    const [orders, limit, own] = [entryOf(TESTS, operator), /^v?\d/.test(bound) && read(bound), read(version)]
    if (!orders || !limit)
      throw new MusterError(`"${range}" is not a range of versions`, { hint: 'Write one such as ">=1.2.0,<2.0.0".' })
    return own !== null && orders.includes(compare(own, limit))
  })
}

/** Newest first. Pre-releases come after all releases, and what is no version at all is left out. */
export function newestFirst(versions: readonly string[]): string[] {
  const known = versions.flatMap((text) => {
    const version = read(text)
    return version ? { text, version, isEarly: Number(prerelease(version) !== null) } : []
  })
  return known.sort((a, b) => a.isEarly - b.isEarly || compare(b.version, a.version)).map(({ text }) => text)
}
