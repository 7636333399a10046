import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test, vi } from 'vitest'
import { screenOutput } from '../../src/cli/screen.ts'
import { BIN, isolatedEnvironment } from '../support/cli.ts'
import { PATIENTLY } from '../support/patience.ts'
import { launch, play, project, QUICK } from '../support/stack.ts'

const MUSTER = `'${process.execPath}' '${BIN}'`
const LIVE_VIEW = { NO_COLOR: undefined, TERM: 'xterm' }

/** A project whose commands are lines of shell, for the sake of their redirections. */
async function shellProject(...tasks: object[]) {
  const site = await project({ 'site.yml': play(...tasks) })
  const env = { ...isolatedEnvironment(), ...site.ec2.env, ...QUICK, SHELL: '/bin/bash' }
  const read = (name: string) => readFileSync(join(site.cwd, name), 'utf8')
  return {
    ...site,
    read,
    async sh(line: string) {
      const child = spawn('bash', ['-o', 'pipefail', '-c', line.replace('muster', MUSTER)], { cwd: site.cwd, env })
      const [stdout, stderr, [exit]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
      return { exit, stdout, stderr }
    },
    /** Killing `script` hangs the terminal up. The shell passes that on, and then keeps muster's exit code. */
    atTerminal(line: string, more = {}) {
      const run = `${line.replace('muster', MUSTER)} <&0 & trap "kill -HUP $!" HUP`
      const command = `stty cols 80 rows 24; ${run}; while kill -0 $! 2>&-; do wait $!; done; wait $!; echo $? >exit`
      const child = spawn('script', ['-qec', command, '/dev/null'], { cwd: site.cwd, env: { ...env, ...more } })
      onTestFinished(() => void child.kill('SIGKILL'))
      const seen = { output: '' }
      child.stdout.on('data', (data) => {
        seen.output += data
      })
      const exit = () => vi.waitFor(() => Number(/\d+/.exec(read('exit'))[0]), PATIENTLY)
      const shows = (words: string) => vi.waitFor(() => expect(seen.output).toContain(words), PATIENTLY)
      return { child, seen, exit, shows }
    },
  }
}

const times = (output: string, words: string) => output.split(words).length - 1

test.each([
  ['a full device', 'muster up site.yml --report r.json >/dev/full', 0],
  ['a descriptor that is not for writing', 'muster up site.yml --report r.json 1<site.yml', 0],
  ['a file at its size limit', 'truncate -s 65400 log; ulimit -f 64; muster up site.yml --report r.json >>log', 0],
  ['a pipe without a reader', 'muster up site.yml --report r.json | true', 0],
  ['a pipe without a reader, for JSON', 'muster up site.yml --report r.json --json | true', 0],
  ['a full device, for JSON', 'muster up site.yml --report r.json --json >/dev/full', 1],
])('up names its instances on stderr when stdout is %s', async (_, line, code) => {
  const { sh, read, named } = await shellProject(launch('web'))
  const { exit, stderr } = await sh(line)
  expect([exit, JSON.parse(read('r.json')).exit, times(stderr, "stdout can't be written")]).toEqual([code, code, 1])
  expect(stderr).toContain((await named('web')).InstanceId)
  expect(stderr).toContain('muster down site.yml')
})

test('what still waits in a full pipe when its reader leaves is given on stderr', async () => {
  const { sh, named } = await shellProject(launch('web'), { debug: { msg: "{{ 'x' * 300000 }}" } })
  const { exit, stderr } = await sh('muster up site.yml --report r.json | until [ -s r.json ]; do sleep 0.05; done')
  expect([exit, stderr]).toEqual([0, expect.stringContaining((await named('web')).InstanceId)])
})

test('a failing stdout stops neither --down-on-failure nor down', async () => {
  const { sh, live, write } = await shellProject(launch('web'), { fail: { msg: 'broken' } })
  const failed = await sh('muster up site.yml --down-on-failure >/dev/full')
  expect([failed.exit, await live()]).toEqual([2, []])
  expect(failed.stderr).toMatch(/broken.*To be removed.*has nothing/s)
  write('site.yml', play(launch('db')))
  expect((await sh('muster up site.yml >/dev/full 2>&1')).exit).toBe(0)
  const down = await sh('muster down site.yml --yes >/dev/full')
  expect([down.exit, await live()]).toEqual([0, []])
  expect(down.stderr).toMatch(/To be removed.*db.*nothing is left/s)
})

test('a command that is run for its output fails if that is lost, unless the reader has left', async () => {
  const { sh } = await shellProject(launch('web'))
  for (const words of ['status', 'plan site.yml', 'run site.yml --list-tasks', 'doc', 'up --help']) {
    const lost = await sh(`muster ${words} >/dev/full`)
    expect(lost).toMatchObject({ exit: 1, stderr: expect.stringMatching(/^error: stdout can't .*ENOSPC.*\n.*\n$/) })
    expect(await sh(`muster ${words} | true`)).toMatchObject({ exit: 0, stderr: '' })
  }
  // One write, of which the file takes the start.
  expect((await sh('ulimit -f 1; muster schema >schema.json')).exit).toBe(1)
})

test('problems go to stdout when stderr fails', async () => {
  const { sh } = await shellProject()
  expect(await sh('muster up missing.yml 2>/dev/full')).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining('missing.yml'),
  })
})

test('a report that does not fit is left empty, after the instances have been named', async () => {
  const { sh, cwd, named } = await shellProject(launch('web'), { debug: { msg: 'x'.repeat(9000) } })
  const { exit, stdout, stderr } = await sh('ulimit -f 4; muster up site.yml --report r.json')
  expect([exit, statSync(join(cwd, 'r.json')).size]).toEqual([1, 0])
  expect(stdout).toContain((await named('web')).InstanceId)
  expect(stderr).toContain('a disk that has room')
})

test('a run outlasts the terminal of its live view', async () => {
  const waits = { shell: 'until [ -e go ]; do sleep 0.05; done', name: 'waits' }
  const { atTerminal, write, read, live } = await shellProject(launch('web'), waits, { fail: null })
  const terminal = atTerminal('muster up site.yml --down-on-failure --report r.json 2>err', LIVE_VIEW)
  await terminal.shows('waits')
  terminal.child.kill('SIGKILL')
  await once(terminal.child, 'exit')
  write('go', '')
  expect([await terminal.exit(), JSON.parse(read('r.json')).exit, await live()]).toEqual([2, 2, []])
  expect(read('err')).toMatch(/stdout can't be written: .*EIO.*To be removed/s)
})

test('a terminal that hangs up does not answer a pause', async () => {
  const { atTerminal, cwd } = await shellProject({ pause: { prompt: 'Sure' } }, { shell: 'touch done' })
  const terminal = atTerminal('muster run site.yml')
  await terminal.shows('Sure')
  terminal.child.kill('SIGKILL')
  expect([await terminal.exit(), existsSync(join(cwd, 'done'))]).toEqual([2, false])
})

test('the question of down comes with its list, or counts as no', async () => {
  const { sh, atTerminal, live, named, cwd } = await shellProject(launch('web'))
  await sh('muster up site.yml')
  const { InstanceId } = await named('web')
  for (const [redirection, listed] of [
    ['>/dev/full', 1],
    ['--json >log', 1],
    ['>/dev/full 2>&1', 0],
  ] as const) {
    await sh('rm -f exit')
    const terminal = atTerminal(`muster down site.yml ${redirection}`)
    if (listed) await terminal.shows('[y/N]')
    terminal.child.stdin.write(listed ? 'n\n' : 'y\n')
    expect([await terminal.exit(), times(terminal.seen.output, InstanceId)]).toEqual([1, listed])
  }
  expect([(await live()).length, existsSync(join(cwd, 'log'))]).toEqual([1, true])
})

test('an event that cannot be printed costs one warning, and not the events after it', async () => {
  const printed = []
  for (const stream of [process.stdout, process.stderr]) {
    const spy = vi.spyOn(stream, 'write').mockImplementation((line) => printed.push(line) > 0)
    onTestFinished(() => spy.mockRestore())
  }
  const { emit } = await screenOutput({}, undefined)
  for (const hosts of [null, null]) emit({ type: 'recap', hosts })
  emit({ type: 'notice', message: 'later' })
  expect(printed).toEqual([expect.stringContaining('some output is missing'), 'later\n'])
})
