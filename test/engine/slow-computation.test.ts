// Each computation here would go on for hours, so a run that ends has cut it short.
import { existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { recap } from '../support/cli.ts'
import { localProject, playOf } from '../support/local-play.ts'
import { PATIENTLY } from '../support/patience.ts'
import { isRunning } from '../support/sandbox.ts'
import { launch, play, project } from '../support/stack.ts'

const TEXT = `${'a'.repeat(60)}!`
const PATTERN = '(a+)+$'
const MATCH = `'${TEXT}' is match('${PATTERN}')`
const FILES = { text: `${TEXT}\n`, [`folder/${TEXT}`]: '', 'slow.j2': `{{ ${MATCH} }}`, 'more.yml': '- ping:\n' }
const printing = (msg: string) => ({ debug: { msg } })
const DOUBLED = '{% set n = namespace(v=[]) %}{% for i in range(60) %}{% set n.v = [n.v, n.v] %}{% endfor %}'

const ENDLESS = {
  filter: printing(`{{ '${TEXT}' | regex_replace('${PATTERN}', '') }}`),
  when: { ping: null, when: MATCH },
  until: { ping: null, until: MATCH },
  failed_when: { ping: null, failed_when: MATCH },
  'loop source': { ping: null, loop: `{{ [${MATCH}] }}` },
  break_when: { ping: null, loop: [1], loop_control: { break_when: MATCH } },
  include: { include_tasks: 'more.yml', when: MATCH },
  assert: { assert: { that: MATCH } },
  template: { template: { src: 'slow.j2', dest: 'made' } },
  lineinfile: { lineinfile: { path: 'text', regexp: PATTERN, line: 'x' } },
  replace: { replace: { path: 'text', regexp: PATTERN } },
  blockinfile: { blockinfile: { path: 'text', insertafter: PATTERN, block: 'x' } },
  find: { find: { paths: 'folder', patterns: PATTERN, use_regex: true } },
  wait_for: { wait_for: { path: 'text', search_regex: PATTERN } },
  fileglob: printing(`{{ query('fileglob', 'folder/${'*a'.repeat(25)}*b') }}`),
  loops: printing(
    "{% for a in range(3000) %}{% for b in range(3000) %}{{ ('x' * 999999).count('x') }}{% endfor %}{% endfor %}",
  ),
  flatten: printing(`${DOUBLED}{{ n.v | flatten }}`),
  'a result': printing(`${DOUBLED}{{ n.v }}`),
  hash: printing("{{ ('x' * 4000) | password_hash('sha512', rounds=10000000) }}"),
  pipe: printing("{{ lookup('pipe', 'sleep 9999', errors='ignore') }}"),
}

function started(plays: object[], flags: string[] = []) {
  const site = localProject(plays, FILES)
  const run = site.start(flags)
  onTestFinished(() => void run.child.kill('SIGKILL'))
  return { ...run, read: (name: string) => readFileSync(join(site.cwd, name), 'utf8'), cwd: site.cwd }
}

test('timeout fails a task wherever it computes, and the run goes on', async () => {
  const tasks = Object.values(ENDLESS).map((task) => ({
    block: [{ ...task, timeout: 0.3 }],
    rescue: [{ assert: { that: 'ansible_failed_result.timedout.period == 0.3' } }],
  }))
  const { exit, stdout } = await started([playOf('h1', tasks)]).finished
  expect([exit, recap(stdout).h1], stdout).toMatchObject([0, { rescued: tasks.length }])
})

const INTERRUPTED = ['when', 'until', 'template', 'lineinfile', 'loops', 'flatten', 'hash']

test.for([
  ...INTERRUPTED.map((name, index) => [index % 2 ? 'SIGINT' : 'SIGTERM', name, ENDLESS[name]]),
  ['SIGTERM', 'quick retries', { debug: null, until: false, retries: 1e12, delay: 0 }],
])('%s as %s begins ends the run in order', async ([signal, , task]) => {
  const tasks = [{ debug: null }, { ...task, name: 'slow', ignore_errors: true }, { shell: 'touch later' }]
  const { child, seen, finished, read, cwd } = started([playOf('h1', tasks)], ['--report', 'report.json'])
  child.stdout.on('data', () => child.killed || (seen.stdout.includes('TASK [slow]') && child.kill(signal)))
  const { exit, stdout } = await finished
  const code = signal === 'SIGINT' ? 130 : 143
  expect([exit, JSON.parse(read('report.json')).exit, recap(stdout).h1.ok]).toEqual([code, code, 1])
  expect(existsSync(join(cwd, 'later'))).toBe(false)
})

test('a signal is heard long after the computation began, and up lists what is running', async () => {
  const slow = { ping: null, when: ["lookup('pipe', 'echo begun > mark') == ''", MATCH] }
  const { start, cwd } = await project({ 'site.yml': play(launch('web'), slow) })
  const { child, finished } = start('up site.yml')
  onTestFinished(() => void child.kill('SIGKILL'))
  await vi.waitFor(() => readFileSync(join(cwd, 'mark')), PATIENTLY)
  child.kill('SIGTERM')
  const { exit, output } = await finished
  expect([exit, output.slice(output.indexOf('RECAP'))]).toEqual([143, expect.stringMatching(/i-[0-9a-f]+/)])
})

test('a signal is heard in a host pattern', async () => {
  const add = { add_host: { name: TEXT } }
  const { child, seen, finished } = started([playOf('h1', [add]), playOf(`~${PATTERN}`, [{ ping: null }])])
  await vi.waitFor(() => expect(seen.stdout).toContain('changed: [h1]'), PATIENTLY)
  child.kill('SIGTERM')
  expect((await finished).exit).toBe(143)
})

test("a signal ends a lookup's command and its children, though they ignore SIGTERM", async () => {
  const command = 'trap : TERM; (trap "" TERM; exec sleep 9999) & echo $! > pid; wait; wait'
  const { child, finished, read } = started([playOf('h1', [printing(`{{ query('lines', '${command}') }}`)])])
  const pid = await vi.waitFor(() => Number(/\d+/.exec(read('pid'))[0]), PATIENTLY)
  child.kill('SIGINT')
  expect((await finished).exit).toBe(130)
  await vi.waitFor(() => expect(isRunning(pid)).toBe(false), PATIENTLY)
})

test('a signal ends a url lookup that gets no answer', async () => {
  const server = createServer(() => child.kill('SIGTERM'))
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening))
  onTestFinished(() => void server.close())
  const lookup = `{{ lookup('url', 'http://127.0.0.1:${server.address().port}/', timeout=9999) }}`
  const { child, finished } = started([playOf('h1', [printing(lookup)])])
  expect((await finished).exit).toBe(143)
})

test('a command runs once, though the computation around it starts again', async () => {
  const slow = `{{ lookup('pipe', 'echo once >> log') }}{{ '${'a'.repeat(23)}!ab' | regex_search('(a+)+b') }}`
  const { finished, read } = started([playOf('h1', [printing(slow)])])
  expect([(await finished).stdout, read('log')]).toEqual([expect.stringMatching(/\bab\b/), 'once\n'])
})

test("one host's slow template does not use up another's time", async () => {
  const task = { shell: `sleep 0.2 # {{ inventory_hostname == 'h2' and ${MATCH} }}`, timeout: 3 }
  const { h1, h2, h3 } = recap((await started([playOf('up', [task])]).finished).stdout)
  expect([h1.failed, h2.failed, h3.failed]).toEqual([0, 1, 0])
})

test('the arguments and the module share one timeout', async () => {
  const task = { command: "sleep 0.7{{ lookup('pipe', 'sleep 0.7') }}", timeout: 1 }
  expect((await started([playOf('h1', [task])]).finished).stdout).toContain('timed out after 1 s')
})

test('a name or label that takes too long fails nothing, nor does a timeout that only an item defines', async () => {
  const slow = `{{ ${MATCH} }}`
  const tasks = [
    { name: slow, debug: null, loop: [1], loop_control: { label: slow }, timeout: 1 },
    { debug: null, loop: [60], timeout: '{{ item }}' },
    { debug: null, when: false, timeout: '{{ missing }}' },
  ]
  const { exit, stdout } = await started([playOf('h1', tasks)]).finished
  expect([exit, recap(stdout).h1]).toMatchObject([0, { ok: 2, skipped: 1 }])
})
