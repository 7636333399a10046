import { execFile } from 'node:child_process'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { folder, isolatedEnvironment, muster } from './cli.ts'
import { QUICK, writes } from './stack.ts'

const SAVE_RESULTS = `
    - check_mode: false
      copy:
        dest: "{{ playbook_dir }}/results.json"
        content: "{% set names = query('varnames', '^r_') %}{{ dict(names | zip(query('vars', *names))) | to_json }}"
`

/** A project with one play on localhost. `results` holds what its tasks registered as `r_NAME`, by NAME. */
export function taskRunner(ec2: { env: object }, stack = 'mine') {
  const cwd = folder()
  const env = { ...ec2.env, ...QUICK, HOME: folder() }
  const saved = join(cwd, 'results.json')

  async function play(command: string[], tasks: string, variables = {}) {
    rmSync(saved, { force: true })
    writeFileSync(join(cwd, 'site.yml'), `- hosts: localhost\n  gather_facts: false\n  tasks:${tasks}${SAVE_RESULTS}`)
    const finished = await muster([...command, 'site.yml', '-e', JSON.stringify(variables)], { cwd, env })
    const registered = existsSync(saved) ? Object.entries(JSON.parse(readFileSync(saved, 'utf8'))) : []
    return { ...finished, results: Object.fromEntries(registered.map(([name, result]) => [name.slice(2), result])) }
  }

  return {
    run: (tasks: string, variables?: object) => play(['run'], tasks, variables),
    check: (tasks: string, variables?: object) => play(['run', '--check'], tasks, variables),
    up: (tasks: string, variables?: object) => play(['up', '--stack', stack], tasks, variables),
    plan: (tasks: string, variables?: object) => play(['plan', '--stack', stack], tasks, variables),
    down: (...flags: string[]) => muster(['down', '--stack', stack, '--yes', ...flags], { cwd, env }),
  }
}

export const changedIn = (results: object) =>
  Object.keys(results)
    .filter((name) => results[name].changed)
    .sort()

/** The calls so far that were not reads. */
export const writesTo = ({ calls }) => Object.keys(writes(calls)).sort()

type Playbook = (args: string[], env: object) => Promise<unknown>

async function ansiblePlaybook(args: string[], env: object) {
  const settings = { ...isolatedEnvironment(), ...env, ANSIBLE_DEPRECATION_WARNINGS: 'false', HOME: process.env.HOME }
  await promisify(execFile)('ansible-playbook', args, { env: settings, cwd: folder() }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout.slice(-2000)}`)
  })
}

async function musterRun(args: string[], env: object) {
  const { exit, output } = await muster(['run', ...args], { env: { ...QUICK, ...env } })
  if (exit !== 0) throw new Error(output)
}

/**
 * What `observe` gives with muster, and what it gave with Ansible. To record Ansible's side again, run the test with
 * DIFFERENTIAL_RECORD=1, and with ansible-playbook, amazon.aws and boto3 on the PATH.
 */
export async function besideAnsible<T>(recording: URL, observe: (playbook: Playbook) => Promise<T>) {
  if (process.env.DIFFERENTIAL_RECORD) {
    writeFileSync(recording, `${JSON.stringify(await observe(ansiblePlaybook), null, 1)}\n`)
  }
  return { ansible: JSON.parse(readFileSync(recording, 'utf8')), muster: await observe(musterRun) }
}
