import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { ROOT } from '../support/cli.ts'
import { canRunSandbox, type Home, sandboxForTest } from '../support/sandbox.ts'
import { QUICK } from '../support/stack.ts'

const SMOKE = join(ROOT, 'test/smoke/run.js')

async function expectNothingLeft(home: Home) {
  expect((await home.muster(['status', '--sandbox'])).stdout).toContain('There is no stack')
}

test.each([[[]], [['--yes']], [['--sandbox', '--accept-aws-charges']]])('with %j it refuses to start', async (args) => {
  const { exit, stdout, stderr } = await sandboxForTest().run([process.execPath, SMOKE, ...args])
  expect({ exit, stdout }).toEqual({ exit: 1, stdout: '' })
  expect(stderr).toContain('--accept-aws-charges')
})

test('it removes what it made, and no more, when a launch fails', async () => {
  // The quota of five leaves room for one of its two instances.
  const home = sandboxForTest({ 'other.yml': '{stack: other, wait: false, instances: {web: {count: 4}}}' })
  await home.muster(['sandbox', 'start', '--api-only', '--fault', 'quota'])
  await home.muster(['up', 'other.yml', '--sandbox'], QUICK)
  const { exit, output } = await home.run([process.execPath, SMOKE, '--sandbox'], QUICK)
  expect(exit, output).toBe(1)
  expect(output).toMatch(/removed instance muster-smoke-/)
  const { stdout } = await home.muster(['status', '--sandbox', '--json'])
  expect(JSON.parse(stdout).stacks.map(({ stack, hosts }) => [stack, hosts.length])).toEqual([['other', 4]])
})

test('it removes what it made after Ctrl-C, however often that is pressed', async () => {
  const home = sandboxForTest()
  // With no machine to answer, `up` is still waiting when the signal comes.
  await home.muster(['sandbox', 'start', '--api-only', '--boot-seconds', '1'])
  const smoke = spawn(process.execPath, [SMOKE, '--sandbox'], { env: { ...home.env, ...QUICK }, detached: true })
  let output = ''
  smoke.stdout.on('data', (text) => {
    output += text
    // To the whole group, as a terminal sends it.
    if (/is pending|To be removed/.test(text)) process.kill(-smoke.pid, 'SIGINT')
  })
  expect(await once(smoke, 'close'), output).toEqual([130, null])
  expect(output).toMatch(/removed instance muster-smoke-/)
  await expectNothingLeft(home)
})

describe.skipIf(!(await canRunSandbox()))('with machines', () => {
  test('it passes in the sandbox', async () => {
    const home = sandboxForTest()
    const { exit, output } = await home.run([process.execPath, SMOKE, '--sandbox'], QUICK)
    expect(exit, output).toBe(0)
    expect(output).toContain('It expires at')
    await expectNothingLeft(home)
  })
})
