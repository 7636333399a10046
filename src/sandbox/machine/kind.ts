import { readFileSync } from 'node:fs'

/** A full machine has every user. One started by an ordinary user has a single uid, which it calls 0. */
export type MachineKind = 'full' | 'single-user'

export function machineKind(): MachineKind {
  // Root in a rootless container has as few powers as an ordinary user.
  const ownsEveryUid = /^\s*0\s+0\s+4294967295\s*$/.test(readFileSync('/proc/self/uid_map', 'utf8'))
  return process.getuid?.() === 0 && ownsEveryUid ? 'full' : 'single-user'
}
