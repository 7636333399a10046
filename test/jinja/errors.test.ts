import { describe, expect, test } from 'vitest'
import { inspect, UndefinedError } from '../../src/jinja/index.ts'
import { thrownBy } from '../support/thrown.ts'
import { run, scopeOf, written } from './scope.ts'

const scope = scopeOf(`
region: eu
ports: {http: 80, ssh: 22}
launched: {results: [{instances: [{public_ip_address: 192.0.2.1}]}]}
hosts: {web: {result: {stdout: hi}}}
indirect: "x {{ nowhere }}"
`)

const underlined = (text, { column, length }) => text.slice(column - 10, column - 10 + length)

test.each([
  ['{{ regoin }}', 'regoin', '"regoin" is undefined', 'Did you mean "region"?'],
  ['{{ ports.htp | int }}', 'ports.htp', 'ports has no "htp"', 'Did you mean "http"? It has: http, ssh.'],
  [
    '{{ launched.instances[0] }}',
    'launched.instances',
    'launched has no "instances"',
    "launched.results | map(attribute='instances') | flatten",
  ],
  [
    '{{ launched.results[0].instances[0].public_ip }}',
    'launched.results[0].instances[0].public_ip',
    'has no "public_ip"',
    'Write "public_ip_address"',
  ],
  [
    "{{ hosts.web['result.stdout'] }}",
    "hosts.web['result.stdout']",
    'has no "result.stdout"',
    "hosts.web['result']['stdout']",
  ],
  ['{{ launched.results.instances }}', 'launched.results.instances', 'has no "instances"', 'It is a list of 1 item'],
  ['{{ region | uper }}', 'uper', 'unknown filter "uper"', 'Did you mean "upper"?'],
  ['{{ region | defined }}', 'defined', 'unknown filter', 'write "is defined"'],
  ['a {{ region + 1 }}', 'region + 1', 'does not work on str and int', '"~"'],
  ['{{ a && b }}', '&', 'unexpected "&"', 'Write "and".'],
  ['{{ a = b }}', '=', 'expected "}}"', '"=="'],
  ['{{ ports[{{ a }}] }}', '}', 'expected ":"', 'without {{ }}'],
  ['x {% if a %}', 'if', 'never closed', '{% endif %}'],
  ['{{ ports.items }}', '{{ ports.items }}', 'items is a function', "['items']"],
  ['{{ region | indent(widht=1) }}', 'region | indent(widht=1)', 'no argument "widht"', 'Did you mean "width"?'],
])('%s gives its place, its cause and a way out', (text, place, message, hint) => {
  const error = thrownBy(() => run(text, scope))
  expect(underlined(text, error.at)).toBe(place)
  expect(error.message).toContain(message)
  expect(error.hint).toContain(hint)
})

test('an undefined key says which variable it started from', () => {
  const error = thrownBy(() => run("{{ launched.results | map(attribute='nope') | list }}", scope))
  expect(error).toBeInstanceOf(UndefinedError)
  expect(error).toMatchObject({ root: 'launched', missing: 'nope' })
})

test("an error inside a variable's own template points there", () => {
  expect(thrownBy(() => run('{{ indirect }}', scope)).at).toEqual({ file: 'vars.yml', line: 6, column: 17, length: 7 })
})

test.each([
  ['{{ range(10 ** 12) | list }}', '1,000,000 items'],
  ['{{ [0] * 10 ** 9 }}', '1,000,000 items'],
  ['{{ range(20) | permutations }}', '1,000,000 items'],
  ["{{ query('sequence', 'end=999999999') }}", '1,000,000 items'],
  ["{{ 'x' * 10 ** 10 }}", 'characters of generated text'],
  ["{% set s = 'x' * 10 ** 6 %}{% for i in range(1000) %}{{ s }}{% endfor %}", 'characters of generated text'],
  ['{{ 9 ** (9 ** 9) }}', 'bits in an integer'],
  ['{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}', '200 levels'],
  [`{{ ${'('.repeat(5000)} }}`, 'never closed'],
  [`{{ ${'['.repeat(500)}${']'.repeat(500)} }}`, '100 levels'],
  ['{% set l = [] %}{% do l.append(l) %}{{ l }}', 'contains itself'],
])('runaway template %# is refused by name', (text, limit) => {
  expect(() => run(text)).toThrow(limit)
})

describe('inspect', () => {
  const { library } = scope.surroundings

  test('lists what a template uses, but not what it defines', () => {
    const found = inspect(
      written(
        "{% set a = b %}{% for c in d %}{{ a ~ c ~ loop.index | ansible.builtin.random ~ now() ~ q('env', e) }}{% endfor %}",
      ),
      library,
    )
    expect(found).toEqual({
      problems: [],
      compiles: true,
      variables: new Set(['b', 'd', 'e']),
      filters: new Set(['random']),
      calls: new Set(['now', 'q']),
      lookups: new Set(['env']),
    })
  })

  test('reports every unknown name, as a warning where it may never run', () => {
    const { problems } = inspect(
      written("{{ a | lenght is defind }}{{ lookup('fil', 1) }}{% if b %}{{ a | nope }}{% endif %}"),
      library,
    )
    expect(problems.map(({ severity, message }) => `${severity}: ${message}`).sort()).toEqual([
      'error: unknown filter "lenght"',
      'error: unknown lookup "fil"',
      'error: unknown test "defind"',
      'warning: unknown filter "nope"',
    ])
  })

  test.each(['', 'result | success', '{{ rule }}', "'{{ a }}' == 'b'", '{{ n }} > 1'])(
    'accepts the condition "%s"',
    (text) => {
      expect(inspect({ text }, library).problems).toEqual([])
    },
  )
})
