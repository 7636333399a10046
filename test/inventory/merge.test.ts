import { describe, expect, it } from 'vitest'
import { combineLayers, mergeRaw } from '../../src/inventory/merge.ts'

const numbered = () => new Map(Array.from({ length: 300 }, (_, n) => [`v${n}`, new Map([['n', n]])]))

describe('a large layer of variables', () => {
  const own = new Map<string, unknown>([
    ['own', null],
    ['v1', new Map([['m', 2]])],
  ])

  it.each([
    ['replace', ['m']],
    ['merge', ['n', 'm']],
  ])('is not walked for a host that reads one of them, under %s', (behaviour, keys) => {
    const large = numbered()
    large.keys = large[Symbol.iterator] = () => expect.unreachable()
    const combined = combineLayers([large, own], behaviour)
    expect([...combined.get('v1').keys()]).toEqual(keys)
    expect([combined.get('own'), combined.has('v2'), combined.has('other')]).toEqual([null, true, false])
  })

  it('lists each name once, where it first stood', () => {
    expect([...combineLayers([numbered(), own], 'replace')]).toEqual([...new Map([...numbered(), ...own])])
  })

  it('is merged with another only once', () => {
    const large = numbered()
    expect(mergeRaw(large, own)).toBe(mergeRaw(large, own))
  })
})
