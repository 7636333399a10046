import { describe, expect, it } from 'vitest'
import { growthOf } from '../../src/core/versions.ts'
import { resolve } from '../../src/jinja/index.ts'
import { withVariables } from '../../src/jinja/scope.ts'
import { maskValue } from '../../src/report/mask.ts'
import { keepVaultValue } from '../../src/secrets/secrets.ts'
import { run, scopeOf, written } from './scope.ts'

const SIZE = 300
const each = (line: (n: number) => string) => Array.from({ length: SIZE }, (_, n) => `\n  ${line(n)}`).join('')
const withPaths = (template: string, more = '') =>
  scopeOf(`base: /home\n${more}\npaths:${each((n) => `- "${template}/${n}"`)}`)
const given = (scope, variables: object) => withVariables(scope, new Map(Object.entries(variables)))

/** Counts the items that are taken from a list or dictionary, by any means. */
function countingItems(data) {
  const count = { items: 0 }
  if (Array.isArray(data)) {
    const get = (list, property) => {
      if (/^\d/.test(String(property))) count.items++
      return list[property]
    }
    return { count, data: new Proxy(data, { get }) }
  }
  for (const method of ['keys', 'values', 'entries', 'forEach', 'get', Symbol.iterator]) {
    data[method] = (...args) => {
      count.items += method === 'get' ? 1 : data.size
      return Map.prototype[method].apply(data, args)
    }
  }
  return { count, data }
}

describe('large data that holds templates', () => {
  const users = `base: /home\nbig:${each((n) => `u${n}: {home: "{{ base }}/${n}"}`)}`
  const rows = `base: /home\nbig:${each((n) => `- {home: "{{ base }}/${n}"}`)}`

  it.each([
    [users, 'big.u7.home', '/home/7'],
    [users, 'nested.big.u7.home', '/home/7'],
    [users, 'vars.big.u7.home', '/home/7'],
    [users, "'u7' in big and big and big | length", SIZE],
    [rows, 'big[7].home', '/home/7'],
    [rows, '(big | last).home ~ big | length', '/home/299300'],
  ])('is not walked again for a read (%#)', (yaml, expression, expected) => {
    const loaded = scopeOf(yaml)
    const { count, data } = countingItems(loaded.get('big'))
    const scope = given(loaded, { big: data, nested: new Map([['big', data]]) })
    run(`{{ ${expression} }}`, scope)
    count.items = 0
    expect(run(`{{ ${expression} }}`, scope)).toBe(expected)
    expect(count.items).toBeLessThan(3)
  })

  it('runs each template once, however often it is searched', () => {
    const scope = withPaths('{{ base }}')
    const asked = []
    const watched = { ...scope, get: (name) => asked.push(name) && scope.get(name) }
    run("{{ 'x' in paths }}", scope)
    expect(run("{{ '/home/299' in paths }}", watched)).toBe(true)
    expect(asked).toEqual(['paths', 'base'])
  })

  it('gives hosts that take all of it the same copy', () => {
    const scope = scopeOf(users)
    const [one, other] = ['a', 'b'].map((host) => resolve(written('{{ big }}'), given(scope, { host })))
    expect(other).toBe(one)
    expect(other.get('u7').get('home')).toBe('/home/7')
  })

  it.each(['paths[7]', '[paths][0][7]', '(paths | to_json | from_json)[7]'])(
    'follows a variable that changes between two reads of %s',
    (expression) => {
      const scope = withPaths('{{ root }}', `root: "{{ base }}{{ extra | default('') }}"`)
      const read = (variables) => {
        expect(run('{{ paths }}', given(scope, variables))[7]).toBe(run(`{{ ${expression} }}`, given(scope, variables)))
        return run(`{{ ${expression} }}`, given(scope, variables))
      }
      expect([{}, { base: '/srv' }, { extra: '2' }, {}].map(read)).toEqual(['/home/7', '/srv/7', '/home2/7', '/home/7'])
    },
  )

  it.each(['(2 ** 40) | random', "lookup('password', '/dev/null')"])('works out %s anew', (expression) => {
    const scope = withPaths(`{{ ${expression} }}`)
    expect(run('{{ paths[7] }}', scope)).not.toBe(run('{{ paths[7] }}', scope))
  })

  it('runs no template that is not read', () => {
    expect(
      run("{{ '/home' in paths }}", scopeOf(`base: /home\npaths:\n  - "{{ base }}"${each(() => '- "{{ 1 / 0 }}"')}`)),
    ).toBe(true)
  })

  it('masks what is made of it once a variable has become a secret', () => {
    const scope = withPaths('{{ word | b64encode | lower }}', 'word: Vq8kZp2LwXa')
    const before = run('{{ paths }}', scope)[7]
    keepVaultValue('Vq8kZp2LwXa')
    expect(run('{{ paths }}', scope)[7]).toBe(before)
    expect(maskValue(before)).toBe('********/7')
  })

  it.each(['to_json', 'to_yaml', 'string', 'hash'])('masks what %s makes of a remembered copy', (filter) => {
    const secret = `Kx7 "é" ${filter}\t${'long '.repeat(30)}Zq`
    keepVaultValue(secret)
    const scope = given(scopeOf(`big:${each((n) => `u${n}: "{{ word }}"`)}`), { word: secret })
    for (const _ of [1, 2]) run('{{ big }}', scope)
    expect(maskValue(run(`{{ big | ${filter} }}`, scope))).not.toMatch(/Kx7|Zq|[\da-f]{40}/)
  })
})

describe('additions to large stored data', () => {
  const scope = scopeOf(`base: /home\nlist:${each((n) => `- ${n}`)}\ndict:${each((n) => `k${n}: [${n}]`)}`)

  it.each([
    ['list + [base, omit, (1, 2)]', '[-2:]', ['/home', [1, 2]]],
    ['[base] + list + [1] + [2]', '[::302]', ['/home', 2]],
    ["dict | combine({'k1': base}) | combine({'new': 1})", '.values() | list | select("ne", 0) | list | length', 301],
    ["dict | combine({'k1': [base]}, list_merge='append')", '.k1', [1, '/home']],
  ])('%s copies nothing', (sum, read, expected) => {
    const made = resolve(written(`{{ ${sum} }}`), scope)
    expect(growthOf(made)).toBeDefined()
    expect(run(`{{ made${read} }}`, given(scope, { made }))).toEqual(expected)
  })

  it('still lets omit take a key out', () => {
    expect(Object.keys(run("{{ dict | combine({'k0': omit}) }}", scope))[0]).toBe('k1')
  })

  it('fails for an undefined addition', () => {
    expect(() => run('{{ list + [nothing] }}', scope)).toThrow(/"nothing" is undefined/)
  })

  it('can be changed in a template, and leaves what is stored as it was', () => {
    const made = resolve(written('{{ list + [1] }}'), scope)
    const template = '{% set more = made + [2] %}{{ more.append(3) }}{{ made.pop(0) }} {{ more[-3:] }}'
    expect(run(template, given(scope, { made }))).toBe('0 [1, 2, 3]')
    expect(made).toHaveLength(SIZE + 1)
  })
})
