import { withoutBuiltin } from '../../core/builtin-names.ts'
import { MusterError } from '../../core/errors.ts'
import { splitWords } from '../../words/shell-words.ts'
import type { Become } from '../connection.ts'
import { loginCommand } from './login-command.ts'

/** How to start a shell as another user. */
export interface Escalation {
  readonly words: readonly string[]
  /** Matches the end of the program's output when it waits for a password. */
  readonly prompt: RegExp | undefined
}

const SUDO_PROMPT = '[muster] password:'

export const isBecomeMethod = (method: string) => ['sudo', 'su'].includes(withoutBuiltin(method))

export const missingBecomeMethod = (method: string) =>
  new MusterError(`become_method ${method} is not supported`, { hint: 'Use sudo or su.' })

export function escalation(become: Become, shellWords: readonly string[]): Escalation {
  const method = withoutBuiltin(become.method)
  if (become.user.startsWith('-')) throw new MusterError(`"${become.user}" is not a user name`)
  const program = splitWords(become.executable || method)
  const flags = become.flags ? splitWords(become.flags) : undefined
  if (method === 'su') {
    // The prompt is in the host's language. su's own messages come in pieces, of which the first also ends in a colon.
    const prompt = /(^|\n)(?!su(do)?:)[^\n]*[:\uff1a] ?$/
    return { words: [...program, ...(flags ?? []), become.user, '-c', loginCommand(shellWords)], prompt }
  }
  if (!isBecomeMethod(method)) throw missingBecomeMethod(become.method)
  // With -n, sudo would not ask for the password that there is.
  const given = (flags ?? ['-H']).filter((flag) => !['-n', '--non-interactive'].includes(flag))
  const asking = become.password ? ['-S', '-p', SUDO_PROMPT] : ['-n']
  return {
    words: [...program, ...given, ...asking, '-u', become.user, ...shellWords],
    prompt: become.password ? /password[^\n]*: ?$/i : undefined,
  }
}

export const missingPassword = ({ method, user }: Become) =>
  new MusterError(`Missing ${method} password to become ${user}`, {
    hint: 'Give it with --ask-become-pass, or in the variable ansible_become_password.',
  })

export const wrongPassword = ({ method, user }: Become) =>
  new MusterError(`Incorrect ${method} password to become ${user}`)

export class TerminalRequired extends MusterError {}

/** Why the program ended without starting the shell, from what it said. */
export function refusal(
  become: Become,
  said: string,
  { passwordSent, terminal }: Record<'passwordSent' | 'terminal', boolean>,
): MusterError {
  if (!terminal && /must have a tty/.test(said)) return new TerminalRequired(said)
  if (/password is required|authentication is required/i.test(said)) return missingPassword(become)
  if (passwordSent && /authentication fail|incorrect password|sorry$/im.test(said)) return wrongPassword(become)
  return new MusterError(`cannot become ${become.user} with ${become.method}: ${said || 'it ended without a word'}`)
}
