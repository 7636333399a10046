import fc from 'fast-check'
import { expect, it } from 'vitest'
import { MusterError } from '../../src/core/errors.ts'
import { Template } from '../../src/core/value.ts'
import { parseKeyValues } from '../../src/words/key-value.ts'
import { thrownBy } from '../support/thrown.ts'

const at = { file: 'f.yml', line: 3, column: 10 }

function split(text: string, freeForm = false) {
  const { pairs, rest } = parseKeyValues(text, { freeForm })
  return [Object.fromEntries([...pairs].map(([key, value]) => [key, value.text ?? value])), rest?.text ?? rest]
}

it.each([
  ['a=1  b="x y"\nc=\'p "q"\' d=', { a: '1', b: 'x y', c: 'p "q"', d: '' }],
  ['a={{ x | default("b c=d") }} e=f=g', { a: '{{ x | default("b c=d") }}', e: 'f=g' }],
  ["a={{ '}} ' }}", { a: "{{ '}} ' }}" }],
  ['a="one\\ntwo \\"q\\" \\1"', { a: 'one\ntwo "q" \\1' }],
  ['a=1 \\\n  b=2', { a: '1', b: '2' }],
  ['tags=\'{"Name": "{{ n }}"}\'', { tags: '{"Name": "{{ n }}"}' }],
])('splits %j', (text, pairs) => expect(split(text)).toEqual([pairs, undefined]))

it.each([
  ['echo  a=1 chdir=/tmp', { chdir: '/tmp' }, 'echo  a=1'],
  ['creates="a b" ls "chdir=x"', { creates: 'a b' }, 'ls "chdir=x"'],
  ['if a; then\n  printf "x\\n"\nfi\n', {}, 'if a; then\n  printf "x\\n"\nfi\n'],
  ['ls \\\n-l', {}, 'ls -l'],
])('keeps the command line in %j', (text, pairs, rest) => expect(split(text, true)).toEqual([pairs, rest]))

it('places each template within the line', () => {
  expect(parseKeyValues('a=1 b="{{ x }}"', { at }).pairs.get('b')).toEqual(
    new Template('{{ x }}', { ...at, column: 17, length: 7 }),
  )
})

it('makes no template of data', () => {
  expect(parseKeyValues('a="{{ x }}"', { literal: true }).pairs.get('a')).toBe('{{ x }}')
})

it.each([
  ['a=1 b="x', 16],
  ['a={{ x', 12],
])('points at what %j leaves open', (text, column) => {
  expect(thrownBy(() => parseKeyValues(text, { at }))).toMatchObject({ at: { line: 3, column } })
})

it('ends in a result or a positioned error on any text', () => {
  const piece = fc.oneof(
    fc.constantFrom(...' \n="\'\\', '{{', '}}', '{%', '%}', '{#', '#}', '\\U', 'chdir'),
    fc.string({ maxLength: 3, unit: 'binary' }),
  )
  const property = fc.property(fc.array(piece, { maxLength: 16 }), fc.boolean(), (parts, freeForm) => {
    const error = thrownBy(() => parseKeyValues(parts.join(''), { at, freeForm }))
    return error === undefined || (error instanceof MusterError && error.at.line >= 3)
  })
  fc.assert(property, { seed: 1, numRuns: 3000 })
})

it('gives back any values that were quoted', () => {
  const values = fc.dictionary(fc.stringMatching(/^[a-z]{1,5}$/), fc.stringMatching(/^[a-z ='\n]{0,8}$/), {
    noNullPrototype: true,
  })
  const property = fc.property(values, (pairs) => {
    const text = Object.entries(pairs).map(([key, value]) => `${key}="${value}"`)
    expect(split(text.join(' '))).toEqual([pairs, undefined])
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})
