import { createHash, generateKeyPairSync } from 'node:crypto'
import sshpk from 'sshpk'
import { ApiError } from '../../api/api-error.ts'
import { given, invalidValue } from '../errors.ts'
import { applyFilters, TAG_FILTERS } from '../filters.ts'
import type { KeyPair } from '../records.ts'
import type { Region } from '../region.ts'
import type { Handlers, Request } from './handlers.ts'
import { tagsFor } from './tags.ts'

const FILTERS = {
  ...TAG_FILTERS,
  'key-name': 'KeyName',
  'key-pair-id': 'KeyPairId',
  'key-type': 'KeyType',
  fingerprint: 'KeyFingerprint',
}

export function keyPairNamed(region: Region, name: string): KeyPair {
  const pair = region.keyPairs.visible().find(({ KeyName }) => KeyName === name)
  if (!pair) throw new ApiError('InvalidKeyPair.NotFound', `The key pair '${name}' does not exist`)
  return pair
}

const hexDigest = (algorithm: string, bytes: Buffer) =>
  createHash(algorithm)
    .update(bytes)
    .digest('hex')
    .replace(/..(?!$)/g, '$&:')

/** EC2 fingerprints a key in one of three ways, by its type and by who made it. */
function publicFingerprint(key: sshpk.Key): string {
  if (key.type === 'ed25519') return createHash('sha256').update(key.toBuffer('rfc4253')).digest('base64')
  return hexDigest('md5', Buffer.from(key.toString('pkcs8').replace(/-----.*-----/g, ''), 'base64'))
}

function generate(type: string): { key: sshpk.Key; material: string; fingerprint: string } {
  if (type === 'ed25519') {
    const secret = sshpk.generatePrivateKey('ed25519')
    return {
      key: secret.toPublic(),
      material: secret.toString('openssh'),
      fingerprint: publicFingerprint(secret.toPublic()),
    }
  }
  if (type !== 'rsa') throw invalidValue(`The key type '${type}' is not supported`)
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })
  const material = privateKey.export({ type: 'pkcs1', format: 'pem' }).toString()
  const fingerprint = hexDigest('sha1', privateKey.export({ type: 'pkcs8', format: 'der' }))
  return { key: sshpk.parsePrivateKey(material).toPublic(), material, fingerprint }
}

function parsePublicKey(material: Uint8Array): sshpk.Key {
  const text = Buffer.from(material).toString().trim()
  const invalid = new ApiError('InvalidKey.Format', 'The key is not an RSA or ED25519 public key in OpenSSH format')
  if (text.includes('PRIVATE KEY')) throw invalid
  try {
    const key = sshpk.parseKey(text, 'auto')
    if (key.type === 'rsa' || key.type === 'ed25519') return key
  } catch {
    // Unreadable, which EC2 reports as it does an unsupported type.
  }
  throw invalid
}

function store(region: Region, request: Request<'CreateKeyPair'>, key: sshpk.Key, KeyFingerprint: string): KeyPair {
  const KeyName = given(request.KeyName, 'KeyName')
  if (!/^[ -~]{1,255}$/.test(KeyName)) throw invalidValue('A key name is at most 255 ASCII characters')
  if (region.keyPairs.all().some((pair) => pair.KeyName === KeyName)) {
    throw new ApiError('InvalidKeyPair.Duplicate', `The key pair '${KeyName}' already exists`)
  }
  const Tags = tagsFor(request, 'key-pair') ?? []
  key.comment = KeyName
  return region.keyPairs.add((id) => ({
    id,
    KeyPairId: id,
    KeyName,
    KeyFingerprint,
    KeyType: key.type === 'rsa' ? 'rsa' : 'ed25519',
    PublicKey: key.toString('ssh'),
    CreateTime: region.world.clock.date(),
    Tags,
  }))
}

export const keyPairActions = {
  CreateKeyPair(region, request) {
    if (request.KeyFormat === 'ppk') throw new ApiError('UnsupportedOperation', 'The sandbox makes only PEM keys')
    const { key, material, fingerprint } = generate(request.KeyType ?? 'rsa')
    return { ...store(region, request, key, fingerprint), KeyMaterial: material }
  },

  ImportKeyPair(region, request) {
    const key = parsePublicKey(given(request.PublicKeyMaterial, 'PublicKeyMaterial'))
    return store(region, request, key, publicFingerprint(key))
  },

  DescribeKeyPairs(region, { KeyNames, KeyPairIds, Filters, IncludePublicKey }) {
    const pairs = KeyNames?.map((name) => keyPairNamed(region, name)) ?? region.keyPairs.select(KeyPairIds)
    const shown = pairs.map((pair) => ({ ...pair, PublicKey: IncludePublicKey ? `${pair.PublicKey}\n` : undefined }))
    return { KeyPairs: applyFilters(shown, Filters, FILTERS) }
  },

  DeleteKeyPair(region, { KeyName, KeyPairId }) {
    given(KeyName ?? KeyPairId, 'KeyName')
    const pair = region.keyPairs.all().find((each) => each.KeyName === KeyName || each.id === KeyPairId)
    if (pair) region.keyPairs.remove(pair)
    return { Return: true, KeyPairId: pair?.id }
  },
} satisfies Handlers
