import { Writable } from 'node:stream'
import { runFollowed } from '../../connection/follow.ts'
import { sh } from '../../connection/script.ts'
import type { Invocation } from '../invocation.ts'
import { headingOf, type Job, onEachHost } from './each-host.ts'
import type { Reachable, ReachFlags, StackLogins } from './stack-logins.ts'

/** Keeps nothing, and takes more only as fast as stdout does. */
const pacedByStdout = () =>
  new Writable({ write: (_chunk, _encoding, done) => void process.stdout.write('', () => done()) })

/** stdout is printed as it comes. stderr comes after it, unless it is followed too. */
export function runCommandOn(
  hosts: readonly Reachable[],
  command: string,
  logins: StackLogins,
  flags: ReachFlags,
  invocation: Invocation,
) {
  const { json, signal, emit } = invocation
  const task = headingOf(command, 'raw')
  const run: Job['run'] = async (shell, { name: host }, print) => {
    const options = { stdout: json ? undefined : pacedByStdout(), foreign: true, progress: false, signal }
    const done = await runFollowed(shell, sh`exec /bin/sh -c ${command}`, options, (stream, text) => {
      if (json && flags.follow) emit({ type: 'task-output', task, host, stream, text })
      else if (!json && (stream === 'stdout' || flags.follow)) print(stream, text)
    })
    const result = { rc: done.status, stdout: done.stdout.toString(), stderr: done.stderr.toString() }
    if (!json && !flags.follow) print('stderr', result.stderr.trimEnd())
    return done.status === 0 ? ['changed', result] : ['failed', { ...result, msg: `failed: status ${done.status}` }]
  }
  return onEachHost(hosts, { task, run }, logins, flags, invocation)
}
