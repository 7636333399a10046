import { describe, expect, it } from 'vitest'
import { builtInRegistry } from '../../../src/cli/registry.ts'
import { refused } from '../../../src/modules/sdk/params.ts'

describe('a refused parameter', () => {
  const { read } = refused('Do it by hand.', false, 'list')

  it.each([[''], [[]], [new Map()], ['[]'], ['{}'], [false], ['no'], ['list']])(
    'takes %j, which asks for nothing',
    (value) => {
      expect(read(value, 'odd')).toBeUndefined()
    },
  )

  it.each([['x'], [['x']], [new Map([['a', 1]])], [true]])('refuses %j', (value) => {
    expect(() => read(value, 'odd')).toThrow('does not support the parameter odd')
  })
})

it.each([
  ['apt', 'deb'],
  ['apt_key', 'id'],
  ['cron', 'user'],
  ['pip', 'virtualenv'],
])('%s takes an empty %s for none', (module, name) => {
  const param = builtInRegistry().findModule(module).params[name]
  expect(param.read('', name)).toBeUndefined()
  expect(param.read('0123ABCD', name)).toBe('0123ABCD')
})
