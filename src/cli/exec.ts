import { Writable } from 'node:stream'
import { finished } from 'node:stream/promises'
import { StringDecoder } from 'node:string_decoder'
import pLimit from 'p-limit'
import type { Become, Shell } from '../connection/connection.ts'
import { createConnections } from '../connection/connections.ts'
import { sh } from '../connection/script.ts'
import { EXIT, MusterError, messageOf, Unreachable } from '../core/errors.ts'
import type { Outcome, TaskHeading } from '../core/events.ts'
import { toDict } from '../core/value.ts'
import { safe, safeHost } from '../report/scrub.ts'
import { type Invocation, withInvocation } from './invocation.ts'
import { loginPasswords } from './passwords.ts'
import { matching, notRunning, type Reachable, type ReachFlags, stackLogins, takeFile } from './stack-logins.ts'

const LONGEST_LINE = 1024 * 1024

type Result = { readonly rc?: number; readonly stdout?: string; readonly stderr?: string; readonly msg?: string }

/** `afterDashes` holds the words after `--`. Without them, the command is what follows the pattern, or stands alone. */
export const exec = (words: readonly string[], afterDashes: readonly string[], flags: ReachFlags) =>
  withInvocation(flags, async (invocation) => {
    const [file, rest] = takeFile(words, flags)
    const [pattern = 'all', ...more] = rest.length === 1 && afterDashes.length === 0 ? ['all', ...rest] : rest
    const command = [...more, ...afterDashes].join(' ')
    if (!command) throw new MusterError('which command?', { hint: 'For example: muster exec stack.yml web -- uptime' })
    const logins = await stackLogins(file, flags, invocation)
    const allowed = await matching(logins, flags.limit ?? 'all')
    const hosts = (await matching(logins, pattern)).filter((host) => allowed.includes(host))
    if (hosts.length === 0) throw new MusterError(`--limit ${flags.limit} leaves none of "${pattern}"`)
    const { password, become_password } = await loginPasswords(flags, invocation)
    const become = becomeOf(flags, invocation, become_password)
    const width = Math.max(...hosts.map(({ name }) => name.length))
    const task: TaskHeading = {
      id: 1,
      name: command,
      module: 'raw',
      handler: false,
      at: { file: '', line: 1, column: 1 },
    }
    const connections = createConnections(logins.connecting)

    async function runOn(host: Reachable): Promise<Outcome> {
      const began = performance.now()
      const printer = (stream: Writable) => linePrinter(`${safeHost(host.name).padEnd(width)} | `, stream)
      const stdout = invocation.json ? undefined : printer(process.stdout)
      const shell = connections.get({ ...host.settings, password }).shell(become)
      const [outcome, result] = await attempt(host, shell, command, stdout, invocation.signal)
      if (stdout) {
        await finished(stdout.end())
        await finished(printer(process.stderr).end([result.stderr?.trimEnd(), result.msg].filter(Boolean).join('\n')))
      } else {
        const report = { task, host: host.name, outcome, result: toDict(result), shown: true, differences: [] }
        invocation.emit({
          type: 'task-finished',
          ...report,
          looped: false,
          milliseconds: Math.round(performance.now() - began),
        })
      }
      return outcome
    }

    const outcomes = await pLimit(flags.forks ?? hosts.length)
      .map(hosts, runOn)
      .finally(() => connections.close())
    if (outcomes.includes('failed')) return EXIT.failed
    return outcomes.includes('unreachable') ? EXIT.unreachable : EXIT.done
  })

async function attempt(
  host: Reachable,
  shell: Shell,
  command: string,
  stdout: Writable | undefined,
  signal: AbortSignal,
): Promise<[Outcome, Result]> {
  const stopped = notRunning(host)
  if (stopped) return ['unreachable', { msg: `unreachable: ${stopped}` }]
  try {
    const done = await shell.run(sh`exec /bin/sh -c ${command}`, { stdout, foreign: true, signal })
    const result = { rc: done.status, stdout: done.stdout.toString(), stderr: done.stderr.toString() }
    return done.status === 0 ? ['changed', result] : ['failed', { ...result, msg: `failed: status ${done.status}` }]
  } catch (error) {
    if (!(error instanceof MusterError)) throw error
    const outcome = error instanceof Unreachable ? 'unreachable' : 'failed'
    return [outcome, { msg: [`${outcome}: ${messageOf(error)}`, error.hint].filter(Boolean).join('\n') }]
  }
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

/** Prints whole lines, so that hosts never cut into each other's. */
function linePrinter(prefix: string, stream: Writable): Writable {
  const decoder = new StringDecoder()
  let unfinished = ''
  const print = (lines: string[], done: () => void) =>
    stream.write(lines.map((line) => `${prefix}${safe(line.replace(/\r$/, ''))}\n`).join(''), () => done())
  return new Writable({
    write(chunk, _, done) {
      const lines = (unfinished + decoder.write(chunk)).split('\n')
      unfinished = (lines.at(-1)?.length ?? 0) < LONGEST_LINE ? (lines.pop() ?? '') : ''
      print(lines, done)
    },
    final: (done) => void print([unfinished + decoder.end()].filter(Boolean), done),
  })
}
