import { expect, test } from 'vitest'
import { toDict } from '../../src/core/value.ts'
import { liveReporter } from '../../src/report/live/live.ts'
import { plain } from '../../src/report/style.ts'
import { terminalReporter } from '../../src/report/terminal.ts'
import { launch, play, project } from '../support/stack.ts'

const OPTIONS = { style: plain, verbosity: 0, showSkipped: true, showOk: true, foldsFailures: true }
const task = { id: 1, name: 't', module: 'command', handler: false, at: { file: 'f', line: 1, column: 1 } }
const HOSTS = Array.from({ length: 20 }, (_, index) => `web-${index + 1}`)

const failure = (host: string, result: object, more = {}) => ({
  type: 'task-finished',
  task,
  host,
  outcome: 'failed',
  result: toDict(result),
  differences: [],
  ...more,
})

const explained = (host: string, msg: string) =>
  failure(host, { msg }, { problem: { severity: 'error', message: msg, hint: 'Mend it.' } })

const VIEWS = {
  plain: (lines, options) => terminalReporter(lines, options),
  live: (lines, options) => liveReporter({ write() {}, columns: 80, rows: 24 }, lines, options, expect.unreachable),
}

function printed(events, options = OPTIONS, view = VIEWS.plain) {
  const lines = []
  const reporter = view({ out: (line) => lines.push(line), aside: (line) => lines.push(line) }, options)
  reporter.emit({ type: 'task-started', task, hosts: events.map(({ host }) => host) })
  for (const event of events) reporter.emit(event)
  reporter.emit({ type: 'recap', hosts: new Map() })
  reporter.close?.()
  return lines.join('\n')
}

const times = (output: string, words: string) => output.split(words).length - 1

test.each(Object.entries(VIEWS))('the %s view prints one error of twenty hosts once, and names them all', (_, view) => {
  for (const make of [explained, (host, msg) => failure(host, { msg, rc: 1, start: host })]) {
    const events = HOSTS.map((host, n) => make(host, `s-1-${host} (i-0000000${n}) at 10.0.0.${n} has no disk`))
    const output = printed(events, OPTIONS, view)
    expect(times(output, 'has no disk')).toBe(1)
    expect(output).toContain(`19 more failed as web-1 did: ${HOSTS.slice(1).join(', ')}\n`)
  }
})

test.each([
  [{ msg: 'code 1' }, { msg: 'code 2' }],
  [
    { msg: 'non-zero', rc: 1 },
    { msg: 'non-zero', rc: 2 },
  ],
  [
    { msg: 'non-zero', stderr: 'no disk' },
    { msg: 'non-zero', stderr: 'no memory' },
  ],
  [{ msg: 'nothing on 10.0.0.1:80' }, { msg: 'nothing on 10.0.0.2:443' }],
  [{ size: 1 }, { size: 2 }],
])('failures that differ in more than who had them are each printed: %j', (one, other) => {
  expect(times(printed([failure('web-1', one), failure('web-2', other)]), 'fatal: ')).toBe(2)
})

test('a failure that stays alone keeps its whole line', () => {
  expect(printed([explained('web-1', 'no disk')])).toContain('fatal: [web-1]: FAILED! => {"msg": "no disk"}')
})

test('failures that are ignored say so, and are not listed with those that are not', () => {
  const events = HOSTS.slice(0, 3).map((host, n) => failure(host, { msg: 'x' }, { excuse: n ? 'ignored' : undefined }))
  expect(printed(events)).toMatch(
    /\[web-1\].*\n.*\[web-2\].*\n...ignoring\n1 more failed as web-2 did: web-3\n...ignoring/,
  )
})

test('unfolded, each host has its line, under one explanation', () => {
  const events = HOSTS.map((host) => explained(host, `${host} has no disk`))
  const output = printed(events, { ...OPTIONS, foldsFailures: false })
  expect([times(output, 'fatal: '), times(output, 'Mend it.')]).toEqual([20, 1])
})

test('up and plan fold the items of a launch, and run, -v and --json keep them apart', async () => {
  const names = ['ann', 'bob', 'cy']
  const { run } = await project({
    'site.yml': play(launch('s-{{ item }}', { instance_type: '{{ hostvars.localhost.size }}' }, { loop: names })),
  })
  for (const command of ['up', 'plan']) {
    const { exit, output } = await run(`${command} site.yml`)
    expect([exit, times(output, 'failed: [')]).toEqual([2, 1])
    expect(output).toMatch(/2 more failed as localhost \(item=\w+\) did: localhost \(item=\w+, \w+\)/)
  }
  for (const command of ['run', 'up -v']) expect(times((await run(`${command} site.yml`)).stdout, 'failed: [')).toBe(3)
  expect(times((await run('up site.yml --json')).stdout, '"item-finished"')).toBe(3)
})
