// One piece of work on each of a stack's hosts, all at once and with no play around it.
import pLimit from 'p-limit'
import type { Become, Shell } from '../../connection/connection.ts'
import { createConnections } from '../../connection/connections.ts'
import { EXIT, type ExitCode, MusterError, messageOf, Unreachable } from '../../core/errors.ts'
import type { Outcome, TaskHeading } from '../../core/events.ts'
import { toDict } from '../../core/value.ts'
import { safe, safeHost } from '../../report/scrub.ts'
import { START_IT } from '../../stack/fleet/way-in.ts'
import type { Invocation } from '../invocation.ts'
import { loginPasswords } from '../passwords.ts'
import { notRunning, type Reachable, type ReachFlags, type StackLogins } from './stack-logins.ts'

export type Result = { readonly rc?: number; readonly stdout?: string; readonly stderr?: string; readonly msg?: string }

export interface Job {
  readonly task: TaskHeading
  /** `print` puts whole lines behind the host's name. */
  run(
    shell: Shell,
    host: Reachable,
    print: (stream: 'stdout' | 'stderr', text: string) => void,
  ): Promise<[Outcome, Result]>
}

export const headingOf = (name: string, module: string): TaskHeading => ({
  ...{ id: 1, name, module, handler: false },
  at: { file: '', line: 1, column: 1 },
})

export async function onEachHost(
  hosts: readonly Reachable[],
  job: Job,
  { connecting }: StackLogins,
  flags: ReachFlags,
  invocation: Invocation,
): Promise<ExitCode> {
  const { password, become_password } = await loginPasswords(flags, invocation)
  const become = becomeOf(flags, invocation, become_password)
  const width = Math.max(...hosts.map(({ name }) => name.length))
  const connections = createConnections(connecting)

  async function runOn(host: Reachable): Promise<Outcome> {
    const began = performance.now()
    const print = (stream: 'stdout' | 'stderr', text: string) => {
      const lines = text ? safe(text.replace(/\r?\n$/, '').replaceAll('\r\n', '\n')).split('\n') : []
      process[stream].write(lines.map((line) => `${safeHost(host.name).padEnd(width)} | ${line}\n`).join(''))
    }
    const shell = connections.get({ ...host.settings, password }).shell(become)
    const stopped = notRunning(host)
    const running = stopped ? Promise.reject(new Unreachable(stopped, { hint: START_IT })) : job.run(shell, host, print)
    const [outcome, result] = await running.catch(troubleOf)
    if (invocation.json) {
      const report = { task: job.task, host: host.name, outcome, result: toDict(result), shown: true, differences: [] }
      const milliseconds = Math.round(performance.now() - began)
      invocation.emit({ type: 'task-finished', ...report, looped: false, milliseconds })
    } else {
      print(outcome === 'changed' ? 'stdout' : 'stderr', result.msg ?? '')
    }
    return outcome
  }

  const outcomes = await pLimit(flags.forks ?? hosts.length)
    .map(hosts, runOn)
    .finally(() => connections.close())
  if (outcomes.includes('failed')) return EXIT.failed
  return outcomes.includes('unreachable') ? EXIT.unreachable : EXIT.done
}

function troubleOf(error: unknown): [Outcome, Result] {
  if (!(error instanceof MusterError)) throw error
  const outcome = error instanceof Unreachable ? 'unreachable' : 'failed'
  return [outcome, { msg: [`${outcome}: ${messageOf(error)}`, error.hint].filter(Boolean).join('\n') }]
}

function becomeOf(flags: ReachFlags, { config }: Invocation, password: string | undefined): Become | undefined {
  if (!flags.become && flags['become-user'] === undefined) return undefined
  return {
    method: flags['become-method'] ?? config.becomeMethod,
    user: flags['become-user'] ?? config.becomeUser,
    executable: config.becomeExe,
    flags: config.becomeFlags,
    password,
  }
}
