// What the commands that work on hosts without a playbook share.
import { runFlags } from './flags.ts'
import { targetFlags } from './stack-flags.ts'

export const reachFlags = {
  ...targetFlags,
  user: runFlags.user,
  'private-key': runFlags['private-key'],
  'ssh-common-args': runFlags['ssh-common-args'],
}

export const connectFlags = { ...reachFlags, timeout: runFlags.timeout, 'system-ssh': runFlags['system-ssh'] }

/** For the commands that work on many hosts at once. */
export const manyHostsFlags = {
  ...connectFlags,
  json: runFlags.json,
  limit: runFlags.limit,
  forks: runFlags.forks,
  'ask-pass': runFlags['ask-pass'],
  become: runFlags.become,
  'become-user': runFlags['become-user'],
  'become-method': runFlags['become-method'],
  'ask-become-pass': runFlags['ask-become-pass'],
  'become-password-file': runFlags['become-password-file'],
}

export const vaultFlags = {
  'vault-password-file': runFlags['vault-password-file'],
  'vault-id': runFlags['vault-id'],
  'ask-vault-pass': runFlags['ask-vault-pass'],
}

/** The parser drops `--`, so the words behind it are counted on the raw command line. */
export function splitAtDashes(parsed: readonly unknown[], raw: readonly string[]): [before: string[], after: string[]] {
  const after = raw.includes('--') ? raw.slice(raw.indexOf('--') + 1) : []
  return [parsed.slice(0, parsed.length - after.length).map(String), after]
}
