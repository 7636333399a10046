import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { recap } from '../support/cli.ts'
import { localProject, playOf } from '../support/local-play.ts'

const holds = (...that: string[]) => ({ assert: { that } })

describe.concurrent('asking about all hosts', () => {
  test('outcomes() gives disjoint lists across serial batches and plays', async () => {
    const attempt = {
      shell: "exit {{ 1 if inventory_hostname == 'h3' else 0 }}",
      changed_when: "inventory_hostname != 'h1'",
      when: "inventory_hostname != 'h4'",
      register: 'attempt',
      ignore_errors: true,
      ignore_unreachable: true,
    }
    const wanted = "{'ok': ['h1'], 'changed': ['h2'], 'failed': ['h3'], 'skipped': ['h4'], 'unreachable': ['gone']}"
    const { exit, output } = await localProject([
      playOf('localhost', [{ add_host: { name: 'h4', ansible_connection: 'local' } }]),
      playOf('all', [attempt], { serial: 2 }),
      playOf('localhost', [holds(`outcomes('attempt') == ${wanted}`)]),
    ]).run()
    expect(exit, output).toBe(0)
  })

  test('outcomes() of a name that nothing registered suggests the nearest', async () => {
    const tasks = [{ ping: null, register: 'attempt' }, { debug: { msg: "{{ outcomes('atempt') }}" } }]
    const { exit, stderr } = await localProject([playOf('h1', tasks)]).run()
    expect([exit, stderr]).toEqual([2, expect.stringContaining('Did you mean "attempt"?')])
  })

  test('collect() maps the hosts that have a value to it, in inventory order', async () => {
    const { exit, output } = await localProject([
      playOf('h3:h1', [{ command: 'echo from {{ inventory_hostname }}', register: 'answer' }]),
      playOf('localhost', [
        holds(
          "collect('answer.stdout') == {'h1': 'from h1', 'h3': 'from h3'}",
          "collect('answer.stdout') | list == ['h1', 'h3']",
          "collect('answer.cmd.0', 'up:!h1') == {'h3': 'echo'}",
        ),
      ]),
    ]).run()
    expect(exit, output).toBe(0)
  })
})

describe.concurrent('--tolerate-unreachable', () => {
  const ping = playOf('all', [{ ping: null }])

  test.for([
    ['0', 4],
    ['1', 0],
    ['25%', 0],
    ['24%', 4],
    ['some', 1],
  ])('%s with one of four hosts lost exits %i', async ([amount, exit], { expect }) => {
    expect((await localProject([ping]).run(['--tolerate-unreachable', amount])).exit).toBe(exit)
  })

  test('never covers a failure', async () => {
    const { exit } = await localProject([ping, playOf('h1', [{ fail: null }])]).run(['--tolerate-unreachable', '100%'])
    expect(exit).toBe(2)
  })

  test('goes on past a batch that was wholly lost', async () => {
    const plays = [playOf('lost:up', [{ ping: null }], { serial: 1 })]
    const { exit, stdout } = await localProject(plays).run(['--tolerate-unreachable', '1'])
    expect([exit, Object.keys(recap(stdout))]).toEqual([0, ['gone', 'h1', 'h2', 'h3']])
  })
})

test('--retry-failed runs only the hosts that failed or were lost last time', async () => {
  const project = localProject([playOf('all', [{ shell: 'test ! -e broken-{{ inventory_hostname }}' }])])
  const hostsOf = async (...flags: string[]) => Object.keys(recap((await project.run(flags)).stdout))
  expect((await project.run(['--retry-failed'])).stdout).toContain('Nothing to retry')

  writeFileSync(join(project.cwd, 'broken-h2'), '')
  expect(await hostsOf()).toEqual(['gone', 'h1', 'h2', 'h3'])
  rmSync(join(project.cwd, 'broken-h2'))
  expect(await hostsOf('--retry-failed', '--check')).toEqual(['gone', 'h2'])
  expect(await hostsOf('--retry-failed')).toEqual(['gone', 'h2'])
  expect(await hostsOf('--retry-failed')).toEqual(['gone'])
})
