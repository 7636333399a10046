import { attach } from '../connection/ssh/interactive.ts'
import { EXIT, type ExitCode, MusterError, problemOf, Unreachable } from '../core/errors.ts'
import { withInvocation } from './invocation.ts'
import { matching, notRunning, type ReachFlags, stackLogins, takeFile } from './stack-logins.ts'

/** `command` holds the words after `--`. Like ssh, it exits with the remote status. */
export const ssh = (words: readonly string[], command: readonly string[], flags: ReachFlags) =>
  withInvocation(flags, async (invocation) => {
    const [file, [pattern = 'all', ...more]] = takeFile(words, flags)
    const logins = await stackLogins(file, flags, invocation)
    const hosts = await matching(logins, pattern)
    const [host] = hosts
    if (!host || hosts.length > 1) {
      throw new MusterError(`which host: ${hosts.map(({ name }) => name).join(', ')}?`, {
        hint: 'Name one, or use "muster exec" to run a command on several.',
      })
    }
    try {
      const stopped = notRunning(host)
      if (stopped) throw new Unreachable(stopped, { hint: '"muster up" starts it.' })
      return (await attach(host.settings, [...more, ...command].join(' ') || undefined, logins.connecting)) as ExitCode
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error
      invocation.emit({ type: 'problem', problem: problemOf(error) })
      return EXIT.unreachable
    }
  })
