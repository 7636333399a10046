import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { Float } from '../../src/core/value.ts'
import { asNextVersion, growthOf, nextDict, nextList } from '../../src/core/versions.ts'
import { repr } from '../../src/python/text.ts'

const numbers = (count: number) => Array.from({ length: count }, (_, index) => index)
const few = fc.array(fc.nat(12), { maxLength: 3 })
/** Mostly the newest version is built on, and sometimes an older one. */
const steps = fc.array(fc.record({ back: fc.constantFrom(0, 0, 0, 1, 3), one: few, other: few }), { maxLength: 30 })

describe('versions that share a store', () => {
  it('of a list each stay what a copy would be', () => {
    const property = fc.property(steps, (taken) => {
      const history = [{ version: [7], copy: [7] }]
      for (const { back, one, other } of taken) {
        const { version, copy } = history.at(-1 - back) ?? history[0]
        history.push({ version: nextList(one, version, other), copy: [...one, ...copy, ...other] })
      }
      for (const { version, copy } of history) {
        const ways = [[...version], [].concat(version), Object.values(version), JSON.parse(JSON.stringify(version))]
        expect(ways).toEqual(ways.map(() => copy))
        expect([version.at(-1), version[copy.length], version[-1]]).toEqual([copy.at(-1), undefined, undefined])
      }
    })
    fc.assert(property, { seed: 1 })
  })

  it('of a dictionary each stay what a copy would be', () => {
    const property = fc.property(steps, (taken) => {
      const history = [{ version: new Map(), copy: new Map() }]
      for (const { back, one, other } of taken) {
        const { version, copy } = history.at(-1 - back) ?? history[0]
        const changes = new Map(one.map((key, index) => [key, other[index] ?? null]))
        history.push({ version: nextDict(version, changes), copy: new Map([...copy, ...changes]) })
      }
      const seen = (dict) => [[...dict], dict.size, numbers(13).map((key) => [dict.has(key), dict.get(key)])]
      for (const { version, copy } of history) expect(seen(version)).toEqual(seen(copy))
    })
    fc.assert(property, { seed: 1 })
  })

  it('cannot be changed', () => {
    expect(() => nextDict(new Map(), new Map()).set('a', 1)).toThrow(/cannot be changed/)
    expect(() => nextList([], [1], []).push(2)).toThrow(/cannot be changed/)
  })
})

describe('a value that follows another', () => {
  const list = numbers(300)
  const dict = new Map(list.map((key) => [key, key]))

  it.each([
    ['items at the end', list, [...list, 'new']],
    ['items at the start', list, ['new', ...list]],
    ['a new key and a new value', dict, new Map([...dict, [5, 'changed'], ['new', 1]])],
  ])('becomes its next version with %s', (_, earlier, later) => {
    const version = asNextVersion(earlier, later)
    expect(growthOf(version)).toBeDefined()
    expect(repr(version)).toBe(repr(later))
  })

  it.each([
    ['an equal item of another type', list, [new Float(0), ...list.slice(1), 'new']],
    ['a key less', dict, new Map([...dict].slice(0, -1))],
    ['its keys in another order', dict, new Map([...dict].reverse())],
  ])('stays as it is with %s', (_, earlier, later) => expect(asNextVersion(earlier, later)).toBe(later))
})
