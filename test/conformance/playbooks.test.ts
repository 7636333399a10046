import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'vitest'
import { BIN, isolatedEnvironment } from '../support/cli.ts'
import { CASES, caseNames, observe } from './observe.js'

describe.concurrent('a playbook gives the exit code, recap and messages that Ansible gave', () => {
  test.for(caseNames())('%s', async (name, { expect }) => {
    const { seen, output } = await observe(name, [process.execPath, BIN, 'run'], isolatedEnvironment())
    expect(seen, output).toEqual(JSON.parse(readFileSync(join(CASES, name, 'expected.json'), 'utf8')))
  })
})
