import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { recap } from '../support/cli.ts'
import { localProject, playOf } from '../support/local-play.ts'
import { isRunning } from '../support/sandbox.ts'

const PATIENTLY = { timeout: 60_000, interval: 50 }

test.concurrent.for([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s stops the command, starts nothing new, prints the recap and exits %i', async ([signal, code], { expect }) => {
  const block = { block: [{ shell: 'echo $$ > pid; exec sleep 600' }], always: [{ shell: 'touch later' }] }
  const project = localProject([playOf('h1', [{ ping: null }, block])])
  const { child, finished } = project.start(['--report', 'report.json'])
  const pid = await vi.waitFor(() => Number(/\d+/.exec(readFileSync(join(project.cwd, 'pid'), 'utf8'))[0]), PATIENTLY)
  child.kill(signal)
  const { exit, stdout } = await finished

  expect([exit, recap(stdout).h1.ok]).toEqual([code, 1])
  expect([isRunning(pid), existsSync(join(project.cwd, 'later'))]).toEqual([false, false])
  expect(JSON.parse(readFileSync(join(project.cwd, 'report.json'), 'utf8')).exit).toBe(code)
})

test('a reader that goes away does not end the run', async () => {
  const project = localProject([playOf('up', [{ debug: null }, { shell: 'touch done' }])])
  const { child, finished } = project.start()
  child.stdout.destroy()
  expect([(await finished).exit, existsSync(join(project.cwd, 'done'))]).toEqual([0, true])
})
