import { join } from 'node:path'
import { expect, test } from 'vitest'
import { renderFile } from '../../src/jinja/index.ts'
import { folder as folderOf } from '../support/cli.ts'
import { thrownBy } from '../support/thrown.ts'
import { scopeOf } from './scope.ts'

const OTHERS = {
  'templates/base.j2': 'top {% block one %}base1{% endblock %} mid {% block two %}base2 {{ t }}{% endblock %} end\n',
  'templates/parts/macros.j2':
    '{% macro at(h) %}{{ h }}:{{ n }}:{{ local | default("-") }}{% endmacro %}{% set k = 3 %}',
  'templates/parts/line.j2': 'line {{ x }}\n',
  'templates/parts/grow.j2': '{% do list.append(3) %}',
  'templates/parts/broken.j2': 'fine\n  {{ nowhere }}\n',
}

function rendered(
  text,
  options = {},
  scope = scopeOf('{n: 7, list: [1, 2]}', { folder: folderOf({ ...OTHERS, 'templates/main.j2': text }) }),
) {
  return renderFile(join(scope.surroundings.baseFolder, 'templates/main.j2'), scope, options)
}

test.each([
  ['a lone list without the last newline, as Ansible does', '{{ list }}\n', '[1, 2]'],
  ['nothing', '', ''],
  ['backslash escapes', String.raw`{{ 'a\tb' }}`, 'a\tb'],
  ['Windows line ends', 'a\r\n{% if true %}\r\nb\r\n{% endif %}\r\nc\r\n', 'a\nb\nc\n'],
  [
    'break and continue',
    '{% for i in range(9) %}{% if i == 1 %}{% continue %}{% elif i == 3 %}{% break %}{% endif %}{{ i }}{% endfor %}',
    '02',
  ],
  [
    'a child over its parent',
    'pre\n{% extends "base.j2" %}dropped{% set t = 5 %}{% block one %}[{{ super() }}]{% endblock %}\n',
    'pre\ntop [base1] mid base2 5 end\n',
  ],
  [
    'imports, with and without context',
    '{% set local = 1 %}{% import "parts/macros.j2" as m %}{% from "parts/macros.j2" import at as g, k with context %}{{ m.at("a") }} {{ g("b") }} {{ k }}',
    'a:7:- b:7:1 3',
  ],
  [
    'includes',
    '{% for x in list %}\n{% include ["no.j2", "parts/line.j2"] %};{% endfor %}{% include "no.j2" ignore missing %}',
    'line 1;line 2;',
  ],
  [
    'a change made by an included template',
    '{{ list | length }}{% include "parts/grow.j2" %}{{ list | length }}',
    '23',
  ],
  ['a header', '#jinja2: lstrip_blocks: "True"\n  {% if true %}\nx\n{% endif %}\n', 'x\n'],
  [
    'its own variables',
    '{{ ansible_managed }} {{ template_fullpath | basename }} {{ template_run_date.year > 2000 }}',
    'Ansible managed main.j2 True',
  ],
])('renders %s', (_, text, expected) => {
  expect(rendered(text)).toBe(expected)
})

test("takes the module's options", () => {
  const options = {
    variableStart: '[[',
    variableEnd: ']]',
    newlineSequence: '\r\n',
    trimBlocks: false,
    destination: '/etc/x',
  }
  expect(rendered('{% if n %}\n[[ template_destpath ]] {{ n }}{% endif %}\n', options)).toBe('\r\n/etc/x {{ n }}\r\n')
})

test('an error names the line of the included file that holds it', () => {
  const { at } = thrownBy(() => rendered('a\n{% include "parts/broken.j2" %}'))
  expect(at).toEqual({ file: expect.stringMatching(/broken.j2$/), line: 2, column: 6, length: 7 })
})

test.each(['{% include "main.j2" %}', '{% extends "main.j2" %}', '{% import "main.j2" as me %}'])(
  '%s in main.j2 ends at the limit',
  (text) => {
    expect(() => rendered(text)).toThrow('200 levels')
  },
)
