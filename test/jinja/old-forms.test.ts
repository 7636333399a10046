import { expect, test } from 'vitest'
import { holds, resolveLoop } from '../../src/jinja/index.ts'
import { run, scopeOf, written } from './scope.ts'

const VARIABLES = `
n: 7
word: web
rule: n > 9
result: {failed: true, rc: 0, stdout: "12", code: "note(1)"}
via: "{{ result.code }}"
ports: {ssh: 22}
`

test.each([
  ['result | failed', true, '"| failed"'],
  ['result | success', false, '"| success"'],
  ["word | match('w')", true, '"| match"'],
  ["'1.10' | version_compare('1.9', '>')", true, '"| version_compare"'],
  ["ports.has_key('ssh')", true, '.has_key()'],
  ["ports.iteritems() == [('ssh', 22)]", true, '.iteritems()'],
  ['word', true, 'gives str'],
  ['result.rc', false, 'gives int'],
  ['', true, 'empty condition'],
  ['{{ n > 1 }}', true, '{{ }} in a condition'],
  ['{{ rule }}', false, '{{ }} in a condition'],
  ['{{ word }} is undefined', true, '{{ }} in a condition'],
  ['{{ result.stdout }} > 9', true, '{{ }} in a condition'],
  ["'{{ word }}-1' == 'web-1'", true, 'inside a quoted string'],
])('the condition "%s" is %s, with one warning', (text, verdict, warning) => {
  const scope = scopeOf(VARIABLES, { fromHosts: ['result'] })
  expect(holds({ text }, scope)).toBe(verdict)
  expect(scope.warnings.map(({ message }) => message)).toEqual([expect.stringContaining(warning)])
})

test('a modern condition gives no warning, and an undefined one fails', () => {
  const scope = scopeOf(VARIABLES)
  expect(holds({ text: "result is failed and {'a': {'b': 1}}.a.b == 1" }, scope)).toBe(true)
  expect(scope.warnings).toEqual([])
  expect(() => holds({ text: 'nowhere' }, scope)).toThrow('"nowhere" is undefined')
})

test.each([
  '{{ result.code }}',
  '{{ via }}',
  '{{ result.code }} == 1',
  '{% if n %}{{ via }}{% endif %}',
  "'{{ result.code }}' == 'x'",
  "{{ n }} and '{{ result.code }}' == 'x'",
  "{{ lookup('list', 'note(1)') }}",
])('text from outside is not evaluated in the condition "%s"', (text) => {
  const scope = scopeOf(VARIABLES, { fromHosts: ['result'] })
  const notes = []
  scope.surroundings.functions.set('note', (args) => notes.push(args))
  let outcome: unknown
  try {
    outcome = holds({ text }, scope)
  } catch (error) {
    outcome = error.message
  }
  expect(String(outcome)).toMatch(/^false$|never evaluated/)
  expect(notes).toEqual([])
})

test('an "if" without "else" gives empty text or takes a default', () => {
  const scope = scopeOf()
  expect(run("{{ ['x' if false, ('x' if false) | default('d')] }}", scope)).toEqual(['', 'd'])
  expect(scope.warnings).toHaveLength(1)
})

test('a loop takes a bare range', () => {
  const scope = scopeOf()
  expect(resolveLoop(written('{{ range(2) }}'), scope)).toEqual([0, 1])
  expect(scope.warnings).toHaveLength(1)
  expect(resolveLoop([written('{{ range(2) }}'), ['a']], scope)).toEqual([[0, 1], ['a']])
})
