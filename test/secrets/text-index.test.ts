import fc from 'fast-check'
import { expect, test } from 'vitest'
import { TextIndex } from '../../src/secrets/text-index.ts'

const text = (minLength, maxLength) => fc.string({ unit: fc.constantFrom('a', 'b', 'é'), minLength, maxLength })

test('the matches cover just the characters that a plain search for each text covers', () => {
  const holds = fc.property(fc.array(text(4, 7), { maxLength: 12 }), text(10, 60), (wanted, whole) => {
    const index = new TextIndex()
    for (const each of wanted) index.entriesOf(each).push(each)
    const matches = index.find(whole, () => true)
    for (const { start, end, entry } of matches) expect(whole.slice(start, end)).toBe(entry)
    const places = [...whole].map((_, place) => place)
    const covered = (at) =>
      wanted.some((each) =>
        places.some((from) => whole.startsWith(each, from) && from <= at && at < from + each.length),
      )
    expect(places.filter((at) => matches.some(({ start, end }) => start <= at && at < end))).toEqual(
      places.filter(covered),
    )
  })
  fc.assert(holds, { seed: 12, numRuns: 300 })
})
