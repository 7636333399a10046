import { expect, test } from 'vitest'
import { parseSyntax } from '../../src/yaml/syntax.ts'
import { thrownBy } from '../support/thrown.ts'

test.each([
  ['- hosts: web\n  serial: 1\n  - name: first\n    ping:\n', 3],
  ['- hosts: web\n\n  # the work\n  - name: first\n    ping:\n', 4],
  ['- hosts: web\n  serial: 1\n    - name: first\n      ping:\n', 3],
  ['- hosts: web\n  vars:\n    a: 1\n  - name: first\n    ping:\n', 4],
])('the list in %j is said to lack its key', (text, line) => {
  expect(thrownBy(() => parseSyntax(text, 'site.yml'))).toMatchObject({
    at: { line },
    hint: expect.stringContaining('tasks:'),
  })
})

test('a list under its key is not blamed for a mistake beside it', () => {
  const text = '- hosts: web\n  tasks:\n  - debug: msg=a: b\n  - ping:\n'
  expect(thrownBy(() => parseSyntax(text, 'site.yml')).hint).toContain('in quotes')
})
