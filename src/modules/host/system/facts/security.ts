import type { Fields } from '../../../../core/value.ts'
import { pairsOf, wordsOf } from '../../shared/program-output.ts'
import type { Collector, Seen } from './collector.ts'

function selinux(seen: Seen): Fields {
  const enforce = seen.file('/sys/fs/selinux/enforce')
  if (enforce === undefined) return { status: 'disabled' }
  const config = pairsOf(seen.file('/etc/selinux/config') ?? '')
  return {
    status: 'enabled',
    mode: enforce === '1' ? 'enforcing' : 'permissive',
    config_mode: config.get('SELINUX') ?? 'unknown',
    type: config.get('SELINUXTYPE') ?? 'unknown',
    policyvers: Number(seen.file('/sys/fs/selinux/policyvers') ?? 0),
  }
}

export const security: Collector = {
  subsets: ['selinux', 'apparmor', 'fips'],
  minimal: true,
  files: [
    '/sys/fs/selinux/enforce',
    '/sys/fs/selinux/policyvers',
    '/etc/selinux/config',
    '/proc/sys/crypto/fips_enabled',
  ],
  marks: ['/sys/kernel/security/apparmor'],
  read: (seen) => ({
    selinux: selinux(seen),
    apparmor: { status: seen.exists('/sys/kernel/security/apparmor') ? 'enabled' : 'disabled' },
    fips: seen.file('/proc/sys/crypto/fips_enabled') === '1',
  }),
}

const KEY_KINDS = ['dsa', 'rsa', 'ecdsa', 'ed25519']
const keyFile = (kind: string) => `/etc/ssh/ssh_host_${kind}_key.pub`

export const sshHostKeys: Collector = {
  subsets: ['ssh_pub_keys', 'ssh_host_pub_keys', ...KEY_KINDS.map((kind) => `ssh_host_key_${kind}_public`)],
  minimal: true,
  files: KEY_KINDS.map(keyFile),
  read: (seen) =>
    Object.fromEntries(
      KEY_KINDS.flatMap((kind) => {
        const [type, key] = wordsOf(seen.file(keyFile(kind)) ?? '')
        return [
          [`ssh_host_key_${kind}_public`, key],
          [`ssh_host_key_${kind}_public_keytype`, type],
        ]
      }),
    ),
}
