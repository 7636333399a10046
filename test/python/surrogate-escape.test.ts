import fc from 'fast-check'
import { expect, it } from 'vitest'
import { bytesFromText, textFromBytes } from '../../src/python/surrogate-escape.ts'

it('gives back any bytes as they were', () => {
  const piece = fc.oneof(fc.uint8Array({ maxLength: 4 }), fc.string({ unit: 'binary', maxLength: 3 }))
  const bytes = fc.array(piece).map((pieces) => Buffer.concat(pieces.map((each) => Buffer.from(each))))
  fc.assert(
    fc.property(bytes, (given) => bytesFromText(textFromBytes(given)).equals(given)),
    { seed: 1, numRuns: 2000 },
  )
})

it('still reads the UTF-8 that stands beside other bytes', () => {
  expect(textFromBytes(Buffer.concat([Buffer.of(0xe9), Buffer.from('é🙂')]))).toBe('\udce9é🙂')
})
