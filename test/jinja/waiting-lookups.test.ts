import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { folder, muster } from '../support/cli.ts'

async function run(tasks: object[], hosts = 'a,', files = {}) {
  const play = { hosts: 'all', connection: 'local', gather_facts: false, tasks }
  const cwd = folder({ 'p.yml': JSON.stringify([play]), ...files })
  return {
    ...(await muster(['run', '-i', hosts, 'p.yml'], { cwd })),
    read: (name) => readFileSync(join(cwd, name), 'utf8'),
  }
}

/** It ends only once all three hosts have started it. */
const meeting = (name: string) =>
  `{{ lookup('pipe', 'echo >>${name}; until [ $(wc -l <${name}) -ge 3 ]; do sleep 0.02; done') }}`

test("hosts wait for their lookups side by side, in a task's arguments, conditions, environment and template", async () => {
  const tasks = [
    { debug: { msg: meeting('arguments') } },
    { debug: {}, when: `${meeting('when').slice(2, -2)} == ''` },
    { command: 'true', environment: { A: meeting('environment') } },
    { template: { src: 't.j2', dest: '{{ inventory_hostname }}.txt' } },
  ].map((task) => ({ ...task, timeout: 60 }))
  const { exit, output, read } = await run(tasks, 'a,b,c', { 't.j2': meeting('template') })
  expect(exit, output).toBe(0)
  expect(['arguments', 'when', 'environment'].map(read)).toEqual(Array(3).fill('\n\n\n'))
})

test('a command runs once for each time that the template asks, whatever comes before it', async () => {
  const count = (name: string, word = "''") => `lookup('pipe', 'echo ' ~ ${word} ~ ' >>${name}; wc -l <${name}')`
  const { exit, output, read } = await run([
    { copy: { dest: 'many', content: `{% for _ in range(40) %}{{ ${count('log')} }} {% endfor %}` } },
    { copy: { dest: 'chance', content: `{% set n = 1000000000 | random %}{{ ${count('drawn', 'n')} and n }}` } },
    { copy: { dest: 'once', content: `{{ 'there' if 'made' is exists else ${count('made')} ~ '!' }}` } },
    {
      copy: {
        dest: 'failed',
        content: `{{ lookup('pipe', 'echo >>tried; false', errors='ignore') }}{{ ${count('after')} }}!`,
      },
    },
  ])
  expect(exit, output).toBe(0)
  expect(read('many').trim()).toBe(Array.from({ length: 40 }, (_, index) => index + 1).join(' '))
  expect([read('drawn').trim(), read('once'), read('tried')]).toEqual([read('chance'), '1!', '\n'])
})
