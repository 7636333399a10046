import { createHash } from 'node:crypto'

export const FINGERPRINT = /^\w[\w@.-]* SHA256:[A-Za-z\d+/]+$/

/** Of a key given as `type base64`. It is the type, and then what `ssh-keygen -l` shows. */
export function fingerprintOf(key: string): string {
  const [type, blob = ''] = key.split(' ')
  return `${type} SHA256:${createHash('sha256').update(blob, 'base64').digest('base64').replace(/=+$/, '')}`
}

/** The options with which `ssh` trusts only the key with this fingerprint. Before OpenSSH 8.5, it then trusts none. */
export function trustingOnly(fingerprint: string, keepsKeyIn?: string): string[] {
  const [type, hash] = fingerprint.split(' ')
  const vouch = `test $1 != ${hash} || echo $2 $3 $4${keepsKeyIn ? ` | tee ${keepsKeyIn}` : ''}`
  return [
    'IgnoreUnknown=KnownHostsCommand,UseKeychain',
    `KnownHostsCommand=/bin/sh -c "${vouch}" sh %f %H %t %K`,
    'FingerprintHash=sha256',
    `HostKeyAlgorithms=${type === 'ssh-rsa' ? 'rsa-sha2-512,rsa-sha2-256,ssh-rsa' : type}`,
    'StrictHostKeyChecking=yes',
  ]
}
