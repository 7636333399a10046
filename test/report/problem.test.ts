import { join } from 'node:path'
import { expect, test } from 'vitest'
import { renderProblem } from '../../src/report/problem.ts'
import { plain } from '../../src/report/style.ts'
import { folder } from '../support/cli.ts'

test.each([
  ['web ansible_password=hunter2 ansible_usr=me', false],
  ['aws_secret_access_key: "a b"', false],
  ['{"token": "abcd"}', false],
  ['password: "{{ db_pasword }}"', true],
])('an error quotes its line only if that gives no secret outright: %s', (line, quoted) => {
  const at = { file: join(folder({ file: `first\n${line}` }), 'file'), line: 2, column: 1 }
  expect(renderProblem({ severity: 'error', message: 'wrong', at }, plain).split('\n')[1]).toBe(
    quoted ? `    2 | ${line}` : undefined,
  )
})
