import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { recap } from '../support/cli.ts'
import { localProject, playOf } from '../support/local-play.ts'
import { PATIENTLY } from '../support/patience.ts'
import { isRunning } from '../support/sandbox.ts'
import { launch, play, project } from '../support/stack.ts'

test.concurrent.for([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s stops the command, starts nothing new, prints the recap and exits %i', async ([signal, code], { expect }) => {
  const block = { block: [{ shell: 'echo $$ > pid; exec sleep 600' }], always: [{ shell: 'touch later' }] }
  const site = localProject([playOf('h1', [{ ping: null }, block])])
  const { child, finished } = site.start(['--report', 'report.json'])
  const pid = await vi.waitFor(() => Number(/\d+/.exec(readFileSync(join(site.cwd, 'pid'), 'utf8'))[0]), PATIENTLY)
  child.kill(signal)
  const { exit, stdout } = await finished

  expect([exit, recap(stdout).h1.ok]).toEqual([code, 1])
  expect([isRunning(pid), existsSync(join(site.cwd, 'later'))]).toEqual([false, false])
  expect(JSON.parse(readFileSync(join(site.cwd, 'report.json'), 'utf8')).exit).toBe(code)
})

test('a reader that goes away does not end the run', async () => {
  const site = localProject([playOf('up', [{ debug: null }, { shell: 'touch done' }])])
  const { child, finished } = site.start()
  child.stdout.destroy()
  expect([(await finished).exit, existsSync(join(site.cwd, 'done'))]).toEqual([0, true])
})

test('a second Ctrl-C does not wait for the orderly end', async () => {
  const { ec2, start } = await project({ 'site.yml': play(launch('web'), { command: 'sleep 600' }) })
  const { child, seen, finished } = start('up site.yml')
  await vi.waitFor(() => expect(seen.stdout).toContain('TASK [command]'), PATIENTLY)
  // From here EC2 never answers, so the list of what is still running never comes.
  const asked = new Promise((heard) => ec2.onCall(() => new Promise(() => heard(undefined))))
  child.kill('SIGINT')
  await asked
  child.kill('SIGINT')
  const { exit, output } = await finished
  expect([exit, output.slice(output.indexOf('localhost   ')).trim().split('\n')]).toEqual([130, [expect.any(String)]])
})
