import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { XMLParser, XMLValidator } from 'fast-xml-parser'
import { describe, test } from 'vitest'
import { localProject, playOf } from '../support/local-play.ts'

const HOSTILE = "printf '\\033]0;title\\007\\033[2J\\302\\233 <&\"> \\r ]]>'"

const project = () =>
  localProject([
    playOf(
      'all',
      [
        { name: 'speak', shell: HOSTILE, register: 'said' },
        {
          name: 'repeat {{ said.stdout }}',
          debug: { msg: '{{ item }}' },
          loop: ['{{ said.stdout }}'],
          when: "inventory_hostname == 'h1'",
        },
        { name: 'write', copy: { dest: 'out-{{ inventory_hostname }}', content: '{{ said.stdout }}' } },
        { name: 'break', fail: { msg: '{{ said.stdout }}' }, when: "inventory_hostname == 'h2'" },
      ],
      { name: 'The play' },
    ),
  ])

describe.concurrent('what a run reports', () => {
  test("a host's control characters never reach the terminal", async ({ expect }) => {
    const { output } = await project().run(['-v', '--diff'])
    expect(output).toContain('\\u001b[2J')
    expect(output.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u)
  })

  test('--json prints versioned events and nothing else', async ({ expect }) => {
    const { exit, stdout } = await project().run(['--json', '-vv'])
    const events = stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line))
    expect(exit).toBe(2)
    expect(new Set(events.map(({ version }) => version))).toEqual(new Set([1]))
    const first = events.filter(({ type, task }) => type === 'task-finished' && task.name === 'speak')
    expect(Object.fromEntries(first.map(({ host, outcome }) => [host, outcome]))).toEqual({
      h1: 'changed',
      h2: 'changed',
      h3: 'changed',
      gone: 'unreachable',
    })
    expect(first.find(({ host }) => host === 'h1').result.stdout).toMatch(/^.\]0;title/)
    expect(events.at(-1)).toMatchObject({ type: 'recap', hosts: { h2: { failed: 1 } } })
  })

  test('--json reports bad input as an event too', async ({ expect }) => {
    const { exit, stdout } = await localProject([playOf('all', [{ pingg: null }])]).run(['--json'])
    expect([exit, JSON.parse(stdout)]).toMatchObject([
      1,
      { type: 'problem', severity: 'error', at: { file: 'site.yml' } },
    ])
  })

  test("a JSON report has every task's outcome for every host", async ({ expect }) => {
    const { run, cwd } = project()
    await run(['--report', 'r.json'])
    const report = JSON.parse(readFileSync(join(cwd, 'r.json'), 'utf8'))
    const outcomes = report.plays[0].tasks.map(({ hosts }) =>
      hosts.map(({ host, outcome }) => `${host} ${outcome}`).sort(),
    )
    expect(report).toMatchObject({ version: 1, exit: 2 })
    expect([outcomes[0], outcomes[3]]).toEqual([
      ['gone unreachable', 'h1 changed', 'h2 changed', 'h3 changed'],
      ['h1 skipped', 'h2 failed', 'h3 skipped'],
    ])
  })

  test('a JUnit report is well formed, and tells a failure from a lost host', async ({ expect }) => {
    const { run, cwd } = project()
    await run(['--report', 'r.xml'])
    const xml = readFileSync(join(cwd, 'r.xml'), 'utf8')
    expect(XMLValidator.validate(xml)).toBe(true)
    const { testsuite } = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '' }).parse(xml).testsuites
    expect(testsuite).toMatchObject({ name: 'The play', tests: '13', failures: '1', errors: '1', skipped: '4' })
    const hostWith = (kind: string) => testsuite.testcase.find((each) => each[kind]).classname
    expect([hostWith('failure'), hostWith('error')]).toEqual(['h2', 'gone'])
  })

  test('a report that cannot be written stops the run before it starts', async ({ expect }) => {
    const { exit, stdout, stderr } = await project().run(['--report', 'no/such/r.json'])
    expect([exit, stdout, stderr]).toEqual([1, '', expect.stringContaining("can't be written")])
  })
})
