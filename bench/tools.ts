// muster and its peers, each as a way to run a playbook and time it.
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { text } from 'node:stream/consumers'
import { recap } from '../test/conformance/observe.js'

export const playbook = (name: string) => resolve('bench/playbooks', name)

export const scratch = mkdtempSync(join(tmpdir(), 'muster-bench-'))
process.once('exit', () => rmSync(scratch, { recursive: true, force: true }))

export interface Tool {
  name: string
  command: string[]
  env?: Record<string, string>
  version?: string
}

export const muster: Tool = {
  name: 'muster',
  command: [process.execPath, resolve('bin/run.js'), 'run'],
  // Its compiled form outlasts each run's home, as the peers' .pyc files do.
  env: { XDG_CACHE_HOME: join(scratch, 'cache') },
}

export const floor: Tool = {
  name: 'the floor',
  command: [process.execPath, resolve('node_modules/.cache/muster-floor.mjs')],
}

function peer(name: string, program: string, env: Record<string, string> = {}): Tool | undefined {
  const { status, stdout } = spawnSync(program, ['--version'], {
    encoding: 'utf8',
    env: { ...process.env, LC_ALL: 'C.UTF-8' },
  })
  // As fast as Ansible can be set up to go.
  const tuned = {
    ANSIBLE_PIPELINING: 'True',
    ANSIBLE_FORKS: '20',
    ANSIBLE_SSH_ARGS: '-o ControlMaster=auto -o ControlPersist=15s',
  }
  return status === 0
    ? { name, command: [program], env: { ...tuned, ...env }, version: stdout.split('\n')[0] }
    : undefined
}

const MITOGEN = '/usr/lib/python3/dist-packages/ansible_mitogen/plugins/strategy'

export const peers = {
  Ansible: peer('Ansible', process.env.BENCH_ANSIBLE ?? 'ansible-playbook'),
  Mitogen: existsSync(MITOGEN)
    ? peer('Mitogen', '/usr/bin/ansible-playbook', {
        ANSIBLE_STRATEGY_PLUGINS: MITOGEN,
        ANSIBLE_STRATEGY: 'mitogen_linear',
      })
    : undefined,
}

/** From start to exit, with a new home, so that no run inherits another's open connections. */
export async function timed({ name, command, env }: Tool, args: string[], moreEnv = {}, watch?: (pid: number) => void) {
  const [program, ...leading] = command
  const base = { PATH: process.env.PATH, HOME: mkdtempSync(join(scratch, 'h')), LC_ALL: 'C.UTF-8' }
  const started = performance.now()
  const child = spawn(program, [...leading, ...args], {
    env: { ...base, ...env, ...moreEnv },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  watch?.(child.pid)
  const output = Promise.all([text(child.stdout), text(child.stderr)])
  const [exit] = await once(child, 'exit')
  const seconds = (performance.now() - started) / 1000
  const [stdout, stderr] = await output
  if (exit !== 0) throw new Error(`${name} exited ${exit}:\n${stdout.slice(-2000)}${stderr.slice(-2000)}`)
  return { seconds, recap: recap(stdout) }
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]

export async function repeated<T>(times: number, work: () => Promise<T>): Promise<T[]> {
  const results: T[] = []
  while (results.length < times) results.push(await work())
  return results
}

export const seconds = (value: number) => `${value.toFixed(value < 10 ? 2 : 1)} s`

export const against = (ours: number, name: string, theirs: number) =>
  `muster ${seconds(ours)}, ${name} ${seconds(theirs)}: ${(theirs / ours).toFixed(1)} times as fast`
