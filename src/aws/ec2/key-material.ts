import { createHash, generateKeyPairSync } from 'node:crypto'
import type { KeyPairInfo } from '@aws-sdk/client-ec2'
import { MusterError } from '../../core/errors.ts'

const ED25519_BYTES = 32

const sshpk = async () => (await import('sshpk')).default

/** In the formats that EC2 itself hands out, which every SSH client reads. */
export async function generatePrivateKey(type: 'rsa' | 'ed25519'): Promise<string> {
  if (type === 'rsa') {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })
    return privateKey.export({ type: 'pkcs1', format: 'pem' }).toString()
  }
  // Not exported as JWK, which can deadlock Node when the garbage collector runs in the middle.
  const { publicKey, privateKey } = generateKeyPairSync('ed25519', {
    publicKeyEncoding: { type: 'spki', format: 'der' },
    privateKeyEncoding: { type: 'pkcs8', format: 'der' },
  })
  const parts = [
    { name: 'A' as const, data: publicKey.subarray(-ED25519_BYTES) },
    { name: 'k' as const, data: privateKey.subarray(-ED25519_BYTES) },
  ]
  return new (await sshpk()).PrivateKey({ type, parts }).toString('openssh')
}

/** The public half as a line of authorized_keys. */
export async function publicKeyOf(privateKey: string): Promise<string> {
  const key = (await sshpk()).parsePrivateKey(privateKey, 'auto').toPublic()
  key.comment = 'muster'
  return key.toString('ssh')
}

export async function parsePublicKey(material: string) {
  const library = await sshpk()
  if (/PRIVATE KEY-----/.test(material)) {
    throw new MusterError('key_material is a private key', {
      hint: 'Give the public half: the file that ends in .pub.',
    })
  }
  try {
    return library.parseKey(material.trim(), 'auto')
  } catch (cause) {
    throw new MusterError('key_material is not a public key', {
      hint: 'Give the text of a file like id_ed25519.pub.',
      cause,
    })
  }
}

export async function holdsKey({ PublicKey, KeyFingerprint = '' }: KeyPairInfo, material: string): Promise<boolean> {
  const key = await parsePublicKey(material)
  const wire = key.toBuffer('rfc4253')
  if (PublicKey?.includes(wire.toString('base64'))) return true
  // EC2 fingerprints an imported RSA key by the MD5 of its DER form, and an Ed25519 key as OpenSSH does.
  const der = Buffer.from(key.toString('pkcs8').replace(/-----.*-----/g, ''), 'base64')
  return (
    KeyFingerprint.replaceAll(':', '') === createHash('md5').update(der).digest('hex') ||
    KeyFingerprint === createHash('sha256').update(wire).digest('base64')
  )
}

export async function holdsPrivateKey(pair: KeyPairInfo, privateKey: string | undefined): Promise<boolean> {
  const material = privateKey && (await publicKeyOf(privateKey).catch(() => undefined))
  return material ? holdsKey(pair, material) : false
}
