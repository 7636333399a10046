import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readProblems, WHOLE } from '../../src/check/rehearsal/variable-reads.ts'
import { Template } from '../../src/core/value.ts'
import { builtInLibrary } from '../../src/jinja/built-in.ts'
import { resolve } from '../../src/jinja/index.ts'
import { scopeWithoutHosts } from '../../src/jinja/scope.ts'

const ONE = [
  ...[
    'X.bad',
    'X.good',
    "X['bad']",
    'X[0]',
    'X[1]',
    'X.keys()',
    "X.get('good')",
    '[X]',
    "{'good': 1, 'bad': X}",
    'not X',
  ],
  ...['default(1)', 'length', 'to_json', 'string', 'first', 'join', 'mandatory', 'type_debug'].map((f) => `X | ${f}`),
  'X is defined',
]
const TWO = ['X or Y', 'X and Y', 'X ~ Y', 'X + Y', 'X == Y', 'X if Y else 1', 'X | default(Y)', 'X | ternary(Y, 1)']
const TEMPLATES = [
  '{{ X }}',
  '{{ X }}',
  'a{{ X }}',
  '{{ X }}{{ Y }}',
  '{% if X %}{{ Y }}{% endif %}',
  '{% for i in X %}{{ Y }}{% endfor %}',
  '{% set i = X %}{{ Y }}',
]

const fill = (shapes: string[], part: fc.Arbitrary<string>) =>
  fc
    .tuple(fc.constantFrom(...shapes), part, part)
    .map(([shape, x, y]) => shape.replace('X', `(${x})`).replace('Y', `(${y})`))

function templates(...more: string[]) {
  const leaf = fc.constantFrom('lookup_', 'filter_', 'needy', 'dict_', 'list_', 'unset', '0', '1', '[]', ...more)
  const simple = fc.oneof(leaf, fill(ONE, leaf), fill(TWO, leaf))
  return fill(TEMPLATES, fc.oneof(simple, fill(ONE, simple), fill(TWO, simple)))
}

test('a read that is called certain to fail does fail', () => {
  let certain = 0
  const property = fc.property(templates(), templates('between', 'between', 'between', 'between'), (inner, outer) => {
    const broken = new Template("{{ lookup('nope') }}")
    const variables = new Map(
      Object.entries({
        lookup_: broken,
        filter_: new Template('{{ 1 | nope }}'),
        needy: new Template("{{ lookup('nope', unset) }}"),
        dict_: new Map(Object.entries({ good: 1, bad: broken })),
        list_: [1, broken],
        between: new Template(inner),
      }),
    )
    const raw = new Template(outer)
    const problems = readProblems(
      [{ what: { raw }, demand: WHOLE, sure: true }],
      [{ variables, sure: true }],
      'It',
      builtInLibrary(),
    )
    if (problems.every(({ severity }) => severity === 'warning')) return
    certain += 1
    expect(() => resolve(raw, scopeWithoutHosts(variables, { warn() {} }))).toThrow()
  })
  fc.assert(property, { seed: 1, numRuns: 1500 })
  expect(certain).toBeGreaterThan(200)
})
