import fc from 'fast-check'
import { expect, test } from 'vitest'
import { frameSplitter } from '../../src/connection/shell/frames.ts'

test('notes are found, and all other bytes kept, however a stream is cut into chunks', () => {
  const nearMisses = fc.array(fc.constantFrom('@', '@a', '@ab', '\n', '\0', ' ', 'x')).map((parts) => parts.join(''))
  const property = fc.property(
    fc.array(nearMisses),
    fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }),
    (texts, sizes) => {
      let seen = ''
      const split = frameSplitter('@abc', {
        data: (bytes) => (seen += bytes),
        note: (word, value) => (seen += `<${word}:${value}>`),
      })
      const stream = Buffer.from(texts.map((text, index) => `${text}@abc end ${index}\n`).join(''))
      for (let from = 0, turn = 0; from < stream.length; turn++) {
        const to = from + sizes[turn % sizes.length]
        split(stream.subarray(from, to))
        from = to
      }
      expect(seen).toBe(texts.map((text, index) => `${text}<end:${index}>`).join(''))
    },
  )
  fc.assert(property, { seed: 1, numRuns: 300 })
})
