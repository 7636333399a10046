import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { folder, isolatedEnvironment, ROOT } from '../support/cli.ts'
import { PATIENTLY } from '../support/patience.ts'
import { canRunSandbox, familyOf, isRunning } from '../support/sandbox.ts'
import { QUICK } from '../support/stack.ts'

/** In a copy that is built already, because a build would take the bundle away from the other tests. */
function startDemo(edit = (stackFile: string) => stackFile) {
  const [cwd, TMPDIR] = [folder({ 'scripts/set-up.js': '' }), folder()]
  for (const name of ['bin', 'dist', 'templates', 'package.json', 'scripts/demo.js']) {
    cpSync(join(ROOT, name), join(cwd, name), { recursive: true })
  }
  const stackFile = join(cwd, 'templates/web/stack.yml')
  writeFileSync(stackFile, edit(readFileSync(stackFile, 'utf8')))
  const demo = spawn(process.execPath, ['scripts/demo.js'], {
    cwd,
    env: { ...isolatedEnvironment(), ...QUICK, TMPDIR },
  })
  const seen = { output: '', family: [] }
  for (const stream of [demo.stdout, demo.stderr]) {
    stream.on('data', (text) => {
      seen.output += text
      // By the end of the first play on the hosts, the sandbox and its machines are all below the demo.
      if (seen.family.length === 0 && seen.output.includes('PLAY [Serve')) seen.family = familyOf(demo.pid)
    })
  }
  const closed = once(demo, 'close')
  onTestFinished(() => void demo.kill())

  async function expectEnding(status: number) {
    expect((await closed)[0], seen.output).toBe(status)
    expect(readdirSync(TMPDIR)).toEqual([])
    expect(seen.family.length).toBeGreaterThanOrEqual(9)
    await expect.poll(() => seen.family.filter(isRunning), PATIENTLY).toEqual([])
  }
  return { demo, seen, expectEnding }
}

const withLastTask = (task: string) => (stackFile: string) => `${stackFile}\n      - ${task}\n`

describe.skipIf(!(await canRunSandbox()))('the demo leaves nothing behind', () => {
  test('when it has shown the configured hosts', async () => {
    const { seen, expectEnding } = startDemo()
    await expectEnding(0)
    expect(seen.output).toContain('web-1 | <p>It says: Hello from db-1</p>')
  })

  test('when a task fails', () => startDemo(withLastTask('command: "false"')).expectEnding(2))

  test('when it is interrupted', async () => {
    const { demo, seen, expectEnding } = startDemo(withLastTask('command: sleep 600'))
    await expect.poll(() => seen.output, PATIENTLY).toContain('TASK [command]')
    demo.kill('SIGINT')
    await expectEnding(130)
  })
})
