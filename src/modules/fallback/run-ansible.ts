import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { text } from 'node:stream/consumers'
import type { ConnectionSettings } from '../../connection/connection.ts'
import { codeOf } from '../../core/errors.ts'
import type { Dict } from '../../core/value.ts'
import { resolve } from '../../jinja/index.ts'
import { toText } from '../../python/text.ts'
import type { TaskContext } from '../sdk/module.ts'
import { ansibleEnvironment, noAnsible } from './environment.ts'
import { CALLBACK, taskFile, variablesFile } from './hand-over.ts'

export interface Handed {
  readonly name: string
  readonly args: Dict
  readonly library: readonly string[]
}

/** What Ansible left behind. `result` is JSON, and missing if it never got as far as the task. */
export interface Returned {
  readonly result: string | undefined
  readonly stderr: string
}

/** The variable is the task's own host's, so it says nothing of a delegate. */
function pythonOf({ scope, connection, host }: TaskContext): string | undefined {
  const given = connection.settings.host === host ? scope.get('ansible_python_interpreter') : undefined
  return given === undefined ? undefined : toText(resolve(given, scope))
}

async function start(args: readonly string[], env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted()
  // In a process group of its own, so that its workers and their ssh end with it.
  const child = spawn('ansible', args, { env, detached: true, stdio: ['ignore', 'ignore', 'pipe'] })
  const stop = () => child.pid && child.exitCode === null && process.kill(-child.pid, 'SIGTERM')
  signal.addEventListener('abort', stop)
  try {
    const [stderr] = await Promise.all([text(child.stderr), once(child, 'close')])
    signal.throwIfAborted()
    return stderr
  } catch (error) {
    throw codeOf(error) === 'ENOENT' ? noAnsible() : error
  } finally {
    signal.removeEventListener('abort', stop)
  }
}

/** Those of the host and of its jump hosts. */
function pinnedKeys({ address, jump }: ConnectionSettings, task: TaskContext): [address: string, key: string][] {
  const [key, others] = [task.instances.at(address)?.hostKey(), jump ? pinnedKeys(jump, task) : []]
  return key ? [[address, key], ...others] : others
}

/** Runs one task. All that it is given lies in a private folder, and none of it on a command line. */
export async function runAnsible({ name, args, library }: Handed, task: TaskContext): Promise<Returned> {
  const { settings } = task.connection
  const folder = await mkdtemp(join(tmpdir(), 'muster-ansible-'))
  const at = (file: string) => join(folder, file)
  try {
    const hostKeys = pinnedKeys(settings, task)
    const knownHosts = { file: at('known_hosts'), addresses: hostKeys.map(([address]) => address) }
    const files = {
      'task.json': taskFile(name, args, task.environment),
      'variables.json': variablesFile({ settings, become: task.become, python: pythonOf(task), knownHosts }),
      'muster.py': CALLBACK,
      known_hosts: hostKeys.map((line) => `${line.join(' ')}\n`).join(''),
    }
    await Promise.all(Object.entries(files).map(([file, content]) => writeFile(at(file), content)))
    const env = {
      ...ansibleEnvironment({ name: 'muster', folder }, task.dialer.confined),
      ...(library.length > 0 && { ANSIBLE_LIBRARY: library.join(delimiter) }),
    }
    const words = [
      ...['all', '-i', `${task.host.replace(/[^\w.-]/g, '_')},`, '--playbook-dir', task.scope.surroundings.baseFolder],
      ...['-m', 'ansible.builtin.include_tasks', '-a', JSON.stringify({ file: at('task.json') })],
      ...['-e', `@${at('variables.json')}`, ...(task.check ? ['--check'] : []), ...(task.diff ? ['--diff'] : [])],
    ]
    const stderr = await start(words, env, task.signal)
    return { stderr, result: await readFile(at('result.json'), 'utf8').catch(() => undefined) }
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
