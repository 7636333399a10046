import fc from 'fast-check'
import { expect, it } from 'vitest'
import { PlainWords } from '../../src/secrets/plain-words.ts'

const WORDS = [...'abcdefghij']

it('has its own words and those of its sources, and none that were added after it', () => {
  const step = fc.record({ words: fc.subarray(WORDS, { maxLength: 2 }), from: fc.array(fc.nat(), { maxLength: 2 }) })
  const property = fc.property(fc.array(step, { maxLength: 20 }), (steps) => {
    const made = [{ shared: PlainWords.of([], []), copy: new Set() }]
    for (const { words, from } of steps) {
      const sources = from.map((index) => made[index % made.length])
      const shared = PlainWords.of(
        words,
        sources.map((source) => source.shared),
      )
      made.push({ shared, copy: new Set([...words, ...sources.flatMap(({ copy }) => [...copy])]) })
    }
    for (const { shared, copy } of made) {
      expect([new Set(WORDS.filter((word) => shared.has(word))), shared.size]).toEqual([copy, copy.size])
    }
  })
  fc.assert(property, { seed: 1 })
})

it('is not copied for a derivation that adds no word', () => {
  const source = PlainWords.of(WORDS, [])
  expect(PlainWords.of(['a'], [source, undefined])).toBe(source)
})
