import { quoteWord } from '../../words/shell-words.ts'
import type { Login } from '../known-instances.ts'

/** ssh gives a ProxyJump none of its own arguments, so a jump host with its own key and pin takes a command. */
export function jumpOption(words: readonly string[], address: string): string {
  const quoted = (some: readonly string[]) => some.map(quoteWord).join(' ').replaceAll('%', '%%')
  return `ProxyCommand=ssh ${quoted(words)} -W '[%h]:%p' -- ${quoted([address])}`
}

/** The arguments with which another tool's ssh goes through the host. */
export function throughLogin({ address, user, port, keyFile, sshArguments }: Login): string[] {
  const words = [...(user ? ['-l', user] : []), ...(port ? ['-p', `${port}`] : []), ...(keyFile ? ['-i', keyFile] : [])]
  return ['-o', jumpOption([...words, ...sshArguments], address)]
}
