import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MusterError } from '../../src/core/errors.ts'
import { builtInLibrary } from '../../src/jinja/built-in.ts'
import { allFilters } from '../../src/jinja/filters/index.ts'
import { holds, inspect, resolve } from '../../src/jinja/index.ts'
import { TEXT_METHODS } from '../../src/jinja/methods/text.ts'
import { allTests } from '../../src/jinja/tests/index.ts'
import { scopeOf, written } from './scope.ts'

const scope = scopeOf('{n: 7, list: [1, b, [2]], dict: {a: 1, b: {c: []}}, day: 2024-02-29, loop: "{{ loop }}"}', {
  readOnly: true,
})
const seeded = { seed: 20, numRuns: 2500 }

function endsWell(work) {
  try {
    work()
  } catch (error) {
    if (!(error instanceof MusterError)) throw error
    expect(error.at).toMatchObject({ line: expect.any(Number), column: expect.any(Number) })
    expect(error.message).not.toContain('[object')
  }
}

const WORDS =
  String.raw`{{ }} {% %} {# #} - + * ** / // % ~ | . , : = == < ( ) [ ] { } ' " \ 'a' 0 1 2.5 n list dict loop nowhere none
  if else elif endif for in endfor set endset macro endmacro call endcall raw endraw with endwith block endblock filter endfilter
  is not and or do break include import from as extends default map range #jinja2:`.split(/\s+/)

const soup = fc
  .array(
    fc.oneof(
      { weight: 12, arbitrary: fc.constantFrom(...WORDS, '\n') },
      { weight: 1, arbitrary: fc.string({ unit: 'binary' }) },
    ),
    { maxLength: 12 },
  )
  .map((words) => words.join(' '))

test('any text ends in a result or an error with a place', () => {
  const framed = fc
    .tuple(soup, soup)
    .chain(([a, b]) => fc.constantFrom(a, `{{ ${a} }}`, `{% ${a} %}${b}`, `{% for ${a} %}${b}{% endfor %}`))
  fc.assert(
    fc.property(framed, (text) => {
      endsWell(() => resolve(written(text), scope))
      endsWell(() => holds({ text, at: written(text).at }, scope))
      for (const problem of inspect(written(text), builtInLibrary()).problems) expect(problem.at).toBeDefined()
    }),
    seeded,
  )
})

const value = fc.constantFrom(
  ...String.raw`none true 0 1 -3 37 2.5 -0.0 1e999 (1e999*0) (2**80) '' 'a' '%s' '{}' '(' '\1' 'é🚀' '10.0.0.0/8' '::1' '1.2' '/' 'a.b'`.split(
    ' ',
  ),
  ...[
    '[]',
    '{}',
    '(1, 2)',
    '[[1, 2]]',
    '[none]',
    '[dict]',
    'list',
    'dict',
    'day',
    'range(3)',
    'range',
    'nowhere',
    'omit',
    '[nowhere]',
    "'a'.encode()",
  ],
)
const args = fc.array(value, { maxLength: 3 }).map((values) => values.join(', '))
const slow = ['password_hash', 'vault']

test.each([
  [
    'filter',
    Object.keys(allFilters()).filter((name) => !slow.includes(name)),
    (a, name, rest) => `${a} | ${name}(${rest})`,
  ],
  ['test', Object.keys(allTests()), (a, name, rest) => `[${a}] | select('${name}', ${rest})`],
  ['text method', Object.keys(TEXT_METHODS), (_, name, rest) => `'a {} b'.${name}(${rest})`],
  ['operator', '+ - * / // % ** ~ < == in'.split(' '), (a, name, rest) => `${a} ${name} (${rest})`],
  [
    'lookup',
    'dict items nested together sequence subelements vars varnames file ini csvfile first_found'.split(' '),
    (a, name, rest) => `q('${name}', ${a}, ${rest})`,
  ],
])('any %s on any values ends in a result or an error with a place', (_, names, write) => {
  fc.assert(
    fc.property(value, fc.constantFrom(...names), args, (a, name, rest) =>
      endsWell(() => resolve(written(`{{ ${write(a, name, rest)} }}`), scope)),
    ),
    { ...seeded, numRuns: Math.max(1000, names.length * 40) },
  )
})
