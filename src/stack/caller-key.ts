// The key with which this machine logs in, where it lacks the stack's own.
import { readdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expandHome, isFile, isFolder } from '../core/disk.ts'
import { publicHalfOf } from './file/own-key.ts'
import type { TeamKey } from './file/team-keys.ts'

export interface CallerKey {
  /** The file that `--private-key` or ansible.cfg names. */
  readonly named?: string | undefined
  /** One of `authorized_keys` whose private half is here. Without a file, it is in the agent. */
  readonly authorized?: { readonly publicKey: string; readonly file: string | undefined } | undefined
}

export async function findCallerKey(given: string | undefined, team: readonly TeamKey[] = []): Promise<CallerKey> {
  const named = given && resolve(expandHome(given))
  // EC2 takes only these for a key pair, and a key with options may not be good for a shell.
  const usable = team.filter(({ type, options }) => /^ssh-(ed25519|rsa)$/.test(type) && !options)
  const found = (key: TeamKey, file?: string) => ({ named, authorized: { publicKey: `${key.type} ${key.blob}`, file } })
  if (usable.length === 0) return { named }
  for (const file of named ? [named] : usualFiles(usable)) {
    const blob = isFile(file) && (await publicHalfOf(file).catch(() => undefined))?.split(' ')[1]
    const key = usable.find((each) => each.blob === blob)
    if (key) return found(key, file)
  }
  const agent = named ? undefined : process.env.SSH_AUTH_SOCK
  const held = agent ? await (await import('../connection/ssh/agent.ts')).agentKeys(agent) : []
  const key = usable.find(({ blob }) => held.some((each) => each.toString('base64') === blob))
  return key ? found(key) : { named }
}

function usualFiles(team: readonly TeamKey[]): string[] {
  const folder = expandHome('~/.ssh')
  const inHome = isFolder(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []
  return [...inHome, ...team.flatMap(({ file }) => file ?? [])]
    .filter((file) => file.endsWith('.pub') || /\/id_\w+$/.test(file))
    .map((file) => file.replace(/\.pub$/, ''))
}
