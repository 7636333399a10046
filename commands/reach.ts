// What `ssh`, `exec` and `inventory` share.
import { runFlags } from './flags.ts'
import { targetFlags } from './stack-flags.ts'

export const reachFlags = {
  ...targetFlags,
  user: runFlags.user,
  'private-key': runFlags['private-key'],
  'ssh-common-args': runFlags['ssh-common-args'],
}

export const connectFlags = { ...reachFlags, timeout: runFlags.timeout, 'system-ssh': runFlags['system-ssh'] }

/** The parser drops `--`, so the words behind it are counted on the raw command line. */
export function splitAtDashes(parsed: readonly unknown[], raw: readonly string[]): [before: string[], after: string[]] {
  const after = raw.includes('--') ? raw.slice(raw.indexOf('--') + 1) : []
  return [parsed.slice(0, parsed.length - after.length).map(String), after]
}
