import { describe, expect, it } from 'vitest'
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
