import { TAG } from '../../core/ownership.ts'
import type { KnownInstance } from '../known-instances.ts'
import { LoginFailure } from '../link.ts'
import { quote } from '../script.ts'
import { fingerprintOf } from './fingerprint.ts'
import type { KnownHosts } from './known-hosts.ts'
import type { Ask } from './questions.ts'
import type { SshTarget } from './target.ts'

/** Decides whether to trust the key, given as `type base64`, that a host shows. */
export interface HostKeyPolicy {
  /** Each starts with a type of key that the host is known to have, and a space. */
  readonly knownKeys: readonly string[]
  /** The host is vouched for only by a certificate authority, which ssh2 cannot check. */
  readonly needsCertificates?: boolean
  /** Rejects if the key is not to be trusted. */
  verify(key: string): Promise<void>
  loggedIn?(key: string): void
}

export const anyHostKey: HostKeyPolicy = { knownKeys: [], async verify() {} }

export function changedPin(instance: KnownInstance, detail: string): LoginFailure {
  const local = instance.hostKeyFile ? `delete ${instance.hostKeyFile}` : 'run muster again'
  const wayOut = instance.hostKey() ? local : `delete the instance's tag ${TAG.hostKey}`
  return new LoginFailure(
    'host key',
    `the host key of ${instance.id} has changed since the first login${detail}`,
    `Someone may be intercepting the connection. If the key was replaced on purpose, ${wayOut}.`,
  )
}

/** By instance id, since EC2 recycles addresses. The pin is set after login, as a booting image may show an old key. */
export function pinnedHostKey(instance: KnownInstance): HostKeyPolicy {
  const pinned = instance.hostKey()
  const expected = pinned ? fingerprintOf(pinned) : instance.sharedFingerprint
  return {
    knownKeys: expected ? [expected] : [],
    async verify(key) {
      if (expected && expected !== fingerprintOf(key)) {
        throw changedPin(instance, `: it was ${expected}, and is ${fingerprintOf(key)}`)
      }
    },
    loggedIn: (key) => pinned ?? instance.pinHostKey(key),
  }
}

export function knownHostKey(target: SshTarget, knownHosts: KnownHosts, ask: Ask | undefined): HostKeyPolicy {
  const { hostname, port, knownHostsFiles } = target
  const name = (target.option('hostkeyalias') ?? (port === 22 ? hostname : `[${hostname}]:${port}`)).toLowerCase()
  const files = [...knownHostsFiles.user, ...knownHostsFiles.global]
  const entries = knownHosts.find(files, name)
  const known = entries.filter(({ marker }) => !marker)
  const strictness = target.option('stricthostkeychecking') ?? 'ask'
  const refuse = (why: string, hint?: string) =>
    new LoginFailure('host key', `Host key verification failed: ${why}`, hint)

  async function verify(key: string): Promise<void> {
    const revoked = entries.find((entry) => entry.marker === '@revoked' && entry.key === key)
    if (revoked) throw refuse(`the key of ${name} is revoked in ${revoked.file}:${revoked.line}`)
    if (known.some((entry) => entry.key === key)) return
    if (known[0]) {
      const { file, line } = known[0]
      throw refuse(
        `the key of ${name} has changed: it is ${fingerprintOf(key)}, not the one in ${file}:${line}`,
        `Someone may be intercepting the connection. If the machine was rebuilt, run: ssh-keygen -f ${quote(file)} -R ${quote(name)}`,
      )
    }
    // Like ssh, take a key that is recorded for the bare name on another port too.
    if (knownHosts.find(files, hostname.toLowerCase()).some((entry) => !entry.marker && entry.key === key)) return
    const question = `${name} is not a known host. Its key is ${fingerprintOf(key)}. Trust it? (yes/no) `
    const accepted =
      strictness === 'accept-new' || (strictness === 'ask' && /^y(es)?$/i.test((await ask?.(question)) ?? ''))
    if (!accepted) {
      throw refuse(
        `${name} is not a known host; its key is ${fingerprintOf(key)}`,
        'Add the key to known_hosts, or trust new hosts with --ssh-common-args="-o StrictHostKeyChecking=accept-new".',
      )
    }
    const [file] = knownHostsFiles.user
    if (file) knownHosts.add(file, name, key, target.option('hashknownhosts') === 'yes')
  }

  const needsCertificates = known.length === 0 && entries.some(({ marker }) => marker === '@cert-authority')
  return { knownKeys: known.map(({ key }) => key), needsCertificates, verify }
}
