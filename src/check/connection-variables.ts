import { distance } from 'fastest-levenshtein'
import type { Position, Problem } from '../core/errors.ts'
import type { Raw } from '../core/value.ts'
import { keyPosition } from '../yaml/positions.ts'

const PREFIX = 'ansible_'

const KNOWN = `host port user password connection timeout private_key private_key_file host_key_checking
  ssh_host ssh_port ssh_user ssh_pass ssh_password ssh_timeout ssh_retries ssh_private_key ssh_private_key_file
  ssh_args ssh_common_args ssh_extra_args scp_extra_args sftp_extra_args ssh_host_key_checking ssh_executable
  scp_executable sftp_executable ssh_pipelining pipelining python_interpreter shell_type shell_executable
  become become_user become_method become_pass become_password become_flags become_exe
  sudo sudo_user sudo_pass sudo_password sudo_flags sudo_exe su su_user su_pass su_password su_flags su_exe`.split(
  /\s+/,
)

/** Guesses that are more than a slip of the keys. */
const GUESSES: readonly (readonly [RegExp, string])[] = [
  [/^(?:ssh_)?(?:user_?name|remote_user|login)$/, 'user'],
  [/^(?:ssh_)?(?:private_?)?key(?:_?file|_path)?$|^(?:ssh_)?(?:identity_file|pem(?:_file)?)$/, 'ssh_private_key_file'],
  [/^ssh_(?:host_?name|ip|address)$|^(?:host_)?ip$/, 'host'],
  [/^(?:ssh_)?passwd$|^pass$/, 'password'],
  [/^ssh_(?:options|opts)$/, 'ssh_common_args'],
]

function meantBy(name: string): string | undefined {
  if (KNOWN.includes(name) || /^(?:winrm|psrp|paramiko|aws_ssm|docker|python\d)_/.test(name)) return undefined
  const letters = (word: string) => [...word].sort().join('')
  const isSlipFor = (known: string) =>
    distance(name, known) <= (known.length > 8 || letters(name) === letters(known) ? 2 : 1)
  return GUESSES.find(([pattern]) => pattern.test(name))?.[1] ?? KNOWN.find(isSlipFor)
}

/** A misspelt connection variable is just another variable, so the login goes wrong with no word of why. */
export function connectionNearMisses(variables: ReadonlyMap<Raw, Raw>, fallback?: Position): Problem[] {
  return [...variables.keys()].flatMap((name): Problem[] => {
    const meant = typeof name === 'string' && name.startsWith(PREFIX) && meantBy(name.slice(PREFIX.length))
    if (!meant) return []
    const message = `${name} is not a connection variable, so it changes nothing`
    const at = keyPosition(variables, name) ?? fallback
    return [{ severity: 'warning', message, at, hint: `Did you mean "${PREFIX}${meant}"?` }]
  })
}
