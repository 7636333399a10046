import { quoteWord } from '../../words/shell-words.ts'
import type { Login } from '../known-instances.ts'

/** ssh gives a ProxyJump none of its own arguments, so a jump host with its own key and pin takes a command. */
export function jumpOption(words: readonly string[], address: string): string {
  const quoted = (some: readonly string[]) => some.map(quoteWord).join(' ').replaceAll('%', '%%')
  return `ProxyCommand=ssh ${quoted(words)} -W '[%h]:%p' -- ${quoted([address])}`
}

export function loginWords({ user, port, keyFile, sshArguments }: Omit<Login, 'host' | 'address'>): string[] {
  return [
    ...(user ? ['-l', user] : []),
    ...(port ? ['-p', String(port)] : []),
    // -i would drop a file that is missing, and take no notice of a `%` in its name.
    ...(keyFile ? ['-o', `IdentityFile="${keyFile.replaceAll('%', '%%')}"`] : []),
    ...sshArguments,
  ]
}

/** The arguments with which another tool's ssh goes through the host. */
export const throughLogin = (login: Login): string[] => ['-o', jumpOption(loginWords(login), login.address)]
