import fc from 'fast-check'
import { expect, test } from 'vitest'
import { computeElsewhere } from '../../src/computing/elsewhere.ts'
import { matchingMany } from '../../src/computing/matching.ts'
import { TimedOut, TimeLimit } from '../../src/computing/time-limit.ts'
import { wildcard } from '../../src/python/fnmatch.ts'
import { compileRegex } from '../../src/python/regex.ts'

const endless = () => compileRegex('(a+)+$').search(`${'a'.repeat(60)}!`)

test('a match from the other thread has its place and its groups', () => {
  const found = computeElsewhere('firstMatches', /(?<digit>\d)(?<x>x)?/gu, '\udc80 1 2x 3', 2)
  expect(found.map(({ index, groups }) => [index, groups.digit, groups.x])).toEqual([
    [2, '1', undefined],
    [4, '2', 'x'],
  ])
})

test('a slow match gives its result, after others that were cut off', () => {
  expect(() => new TimeLimit(0.3).during(endless)).toThrow(TimedOut)
  expect(() => new TimeLimit(0.3).during(() => matchingMany(endless))).toThrow(TimedOut)
  const run = 'a'.repeat(23)
  expect(compileRegex('(a+)+b').sub('<\\1>', `${run}!aab`)).toEqual({ text: `${run}!<aa>`, count: 1 })
})

test('a replacement with a count does not look past its last match', () => {
  expect(compileRegex('(a+)+b').sub('', `ab${'a'.repeat(60)}`, 1).count).toBe(1)
})

test('a wildcard with many stars does not backtrack', () => {
  expect(wildcard(`${'*a'.repeat(30)}*b`).test('a'.repeat(200))).toBe(false)
})

test('a wildcard matches what the plain translation does', () => {
  const of = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 8 })
  fc.assert(
    fc.property(of('a', 'b', '1', '*', '?', '[*a]'), of('a', 'b', '1', '*'), (pattern, name) => {
      const plain = pattern.replace(/\*(?!a\])/g, '.*').replaceAll('?', '.')
      expect(wildcard(pattern).test(name)).toBe(new RegExp(`^${plain}$`).test(name))
    }),
    { seed: 1, numRuns: 2000 },
  )
})
