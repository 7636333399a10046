import { attach } from '../../connection/ssh/interactive.ts'
import { readForward } from '../../connection/ssh/tunnel.ts'
import { EXIT, type ExitCode, MusterError, problemOf, Unreachable } from '../../core/errors.ts'
import { START_IT } from '../../stack/fleet/way-in.ts'
import { withInvocation } from '../invocation.ts'
import { onlyHost, takeFile } from './host-choice.ts'
import { notRunning, type ReachFlags, stackLogins } from './stack-logins.ts'

interface SshFlags extends ReachFlags {
  readonly forward?: string[] | undefined
  readonly 'no-shell'?: boolean | undefined
}

/** `afterDashes` holds the words after `--`. Like ssh, it exits with the remote status. */
export const ssh = (words: readonly string[], afterDashes: readonly string[], flags: SshFlags) =>
  withInvocation(flags, async (invocation) => {
    const [file, [pattern = 'all', ...more]] = takeFile(words, flags)
    const command = [...more, ...afterDashes].join(' ') || undefined
    const written = (flags.forward ?? []).map(readForward)
    if (flags['no-shell'] && command) throw new MusterError('-N runs no command', { hint: 'Leave out one of the two.' })
    const logins = await stackLogins(file, flags, invocation)
    const host = onlyHost(logins, pattern, 'Name one, or use "muster exec" to run a command on several.')
    const addressOf = (name: string) => logins.hosts.find((each) => each.name === name)?.privateIp ?? name
    const forwards = written.map((forward) => ({ ...forward, host: addressOf(forward.host) }))
    // In the background of a script, a shell would end at once and take the tunnel with it.
    const onlyForwards = flags['no-shell'] || (forwards.length > 0 && !command && !process.stdin.isTTY)
    try {
      const stopped = notRunning(host)
      if (stopped) throw new Unreachable(stopped, { hint: START_IT })
      return (await attach(host.settings, { command, forwards, onlyForwards }, logins.connecting)) as ExitCode
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error
      invocation.emit({ type: 'problem', problem: problemOf(error) })
      return EXIT.unreachable
    } finally {
      await logins.recorded()
    }
  })
