import { glob } from 'ssh-config'
import type { Algorithms } from 'ssh2'
import type { SshTarget } from './target.ts'

// What ssh2 can do, cheapest first. The old ones are used only when the configuration asks for them.
const ABLE = {
  kexalgorithms: [
    'curve25519-sha256 curve25519-sha256@libssh.org ecdh-sha2-nistp256 ecdh-sha2-nistp384 ecdh-sha2-nistp521 diffie-hellman-group14-sha256 diffie-hellman-group16-sha512 diffie-hellman-group18-sha512 diffie-hellman-group-exchange-sha256',
    'diffie-hellman-group14-sha1 diffie-hellman-group-exchange-sha1 diffie-hellman-group1-sha1',
  ],
  hostkeyalgorithms: [
    'ssh-ed25519 ecdsa-sha2-nistp256 ecdsa-sha2-nistp384 ecdsa-sha2-nistp521 rsa-sha2-512 rsa-sha2-256',
    'ssh-rsa ssh-dss',
  ],
  ciphers: [
    'aes128-gcm@openssh.com aes256-gcm@openssh.com aes128-ctr aes192-ctr aes256-ctr chacha20-poly1305@openssh.com',
    'aes128-cbc aes192-cbc aes256-cbc 3des-cbc',
  ],
  macs: [
    'hmac-sha2-256-etm@openssh.com hmac-sha2-512-etm@openssh.com hmac-sha1-etm@openssh.com hmac-sha2-256 hmac-sha2-512 hmac-sha1',
    'hmac-md5 hmac-sha1-96 hmac-md5-96',
  ],
} as const

/** Applies a list in ssh_config's notation: it replaces the usual one, or begins with `+`, `-` or `^`. */
function allowed(target: SshTarget, keyword: keyof typeof ABLE): string[] {
  const [usual = [], old = []] = ABLE[keyword].map((names) => names.split(' '))
  const [, change, list] = /^([+^-]?)(.+)$/.exec(target.option(keyword) ?? '') ?? []
  if (!list) return usual
  const named = list.split(',').flatMap((pattern) => [...usual, ...old].filter((name) => glob(pattern, name)))
  if (change === '-') return usual.filter((name) => !named.includes(name))
  return [...new Set(change === '+' ? [...usual, ...named] : change === '^' ? [...named, ...usual] : named)]
}

/** The option, if any, that leaves ssh2 with no algorithm. */
export const algorithmsBeyondSsh2 = (target: SshTarget): string | undefined =>
  (['kexalgorithms', 'hostkeyalgorithms', 'ciphers', 'macs'] as const).find(
    (each) => allowed(target, each).length === 0,
  )

/** A host has several keys; the kinds that are already known are asked for first. */
export function algorithmsFor(target: SshTarget, knownKeys: readonly string[]): Algorithms {
  const isKnown = (name: string) => knownKeys.some((key) => key.startsWith(`${name.replace(/^rsa-.*/, 'ssh-rsa')} `))
  return {
    kex: allowed(target, 'kexalgorithms'),
    serverHostKey: allowed(target, 'hostkeyalgorithms').sort((a, b) => Number(isKnown(b)) - Number(isKnown(a))),
    cipher: allowed(target, 'ciphers'),
    hmac: allowed(target, 'macs'),
  } as Algorithms
}
