import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'vitest'
import { localProject, playOf } from '../support/local-play.ts'

const OLD = { always_run: true }
const LOCAL = { connection: 'local' }

// `gone` is a closed port, so a task that goes to it over SSH ends as unreachable.
test.concurrent.for<[string, object, object, string[], string]>([
  ["the play's keyword, in an old playbook", { ...LOCAL }, { ...OLD }, [], 'ssh'],
  ["the task's keyword, in an old playbook", {}, { ...LOCAL, ...OLD }, [], 'ssh'],
  ['the flag, in an old playbook', {}, OLD, ['-c', 'local'], 'ssh'],
  ['a variable, in an old playbook', { vars: { ansible_connection: 'local' } }, OLD, [], 'warned'],
  ["the play's keyword", LOCAL, {}, [], 'warned'],
  ['the flag', {}, {}, ['-c', 'local'], 'warned'],
  ["the delegate's own variable", LOCAL, { delegate_to: 'h2', ...OLD }, [], 'quiet'],
  ['a name of the controller', LOCAL, { delegate_to: '::1', ...OLD }, [], 'quiet'],
])('a delegated task that is local through %s', async ([, onPlay, onTask, flags, expected], { expect }) => {
  const project = localProject([playOf('h1', [{ shell: 'touch here', delegate_to: 'gone', ...onTask }], onPlay)])
  const { exit, output } = await project.run(flags)
  const here = existsSync(join(project.cwd, 'here'))
  expect({ exit, here, warned: output.includes('runs on the controller') }, output).toEqual({
    exit: expected === 'ssh' ? 4 : 0,
    here: expected !== 'ssh',
    warned: expected === 'warned',
  })
})

test('a delegated task that needs no connection gets no warning', async ({ expect }) => {
  const task = { set_fact: { a: 1 }, delegate_to: 'gone', delegate_facts: true }
  const { exit, output } = await localProject([playOf('h1', [task], LOCAL)]).run()
  expect({ exit, warned: output.includes('controller') }).toEqual({ exit: 0, warned: false })
})
