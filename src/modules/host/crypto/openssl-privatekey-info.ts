import { sh } from '../../../connection/script.ts'
import { type MusterError, TaskFailure } from '../../../core/errors.ts'
import { maskAlso } from '../../../secrets/secrets.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, path, text } from '../../sdk/params.ts'
import { MissingInput, placeOf, requiredSource } from './inputs.ts'
import { backendParam, COLLECTIONS } from './output-file.ts'
import { outputOf, type PrivateKey, passphraseParam, readKey, runWithKey, unreadableKey } from './private-key.ts'
import { decode, decodeFile, integerOf, partsOf, required, unsigned } from './x509/der.ts'
import { fingerprints, publicPem } from './x509/public-key.ts'

async function privateData(host: Host, { source, publicKey: { type } }: PrivateKey): Promise<Record<string, bigint>> {
  if (type !== 'RSA' && type !== 'DSA' && type !== 'ECC') return {}
  const pkcs8 = outputOf(await runWithKey(host, source, sh`pkey`), `read ${placeOf(source)}`)
  const key = decode(required(partsOf(decodeFile(pkcs8, 'PRIVATE KEY'))[2]).body)
  if (type === 'DSA') return { x: integerOf(key) }
  const [, multiplier, , exponent, p, q] = partsOf(key)
  if (type === 'ECC') return { multiplier: unsigned(required(multiplier).body) }
  return { p: integerOf(p), q: integerOf(q), exponent: integerOf(exponent) }
}

/** `null` where this openssl has no check for the type. */
async function isConsistent(host: Host, { source }: PrivateKey): Promise<boolean | null> {
  const { stdout } = await runWithKey(host, source, sh`pkey -check -noout 2>&1`)
  if (stdout.includes('Key is valid')) return true
  return stdout.includes('Key is invalid') && !stdout.includes('not supported') ? false : null
}

export const opensslPrivatekeyInfo = hostModule({
  name: 'openssl_privatekey_info',
  collections: COLLECTIONS,
  summary: "Read a private key's type, size and public key.",
  notes: [
    "The host's `openssl` reads the key, of which nothing secret leaves the host without `return_private_key_data`.",
  ],
  leavesHostAlone: true,
  params: {
    path: path(),
    content: text().secret(),
    passphrase: passphraseParam(),
    check_consistency: boolean().default(false).describe("Fail if the key's numbers do not fit together."),
    return_private_key_data: boolean().default(false),
    select_crypto_backend: backendParam,
  },

  async act(host, args) {
    const source = { ...requiredSource(args, ''), passphrase: args.passphrase }
    const key = await readKey(host, source)
    if (typeof key === 'string') {
      const error: MusterError = key === 'missing' ? new MissingInput('private key', source) : unreadableKey(source)
      const known = { can_load_key: key !== 'missing', can_parse_key: false, key_is_consistent: null }
      throw new TaskFailure(error.message, known, error)
    }
    const { publicKey } = key
    const fields = {
      changed: false,
      can_load_key: true,
      can_parse_key: true,
      key_is_consistent: args.check_consistency ? await isConsistent(host, key) : null,
      type: publicKey.type,
      public_key: publicPem(publicKey),
      public_key_fingerprints: fingerprints(publicKey.bytes),
      public_data: publicKey.data,
      private_data: args.return_private_key_data ? await privateData(host, key) : undefined,
    }
    for (const number of Object.values(fields.private_data ?? {})) maskAlso(`${number}`, { kind: 'credential' })
    if (fields.key_is_consistent !== false) return { fields }
    throw new TaskFailure(`the key in ${placeOf(source)} is not consistent`, fields, { hint: 'Replace it.' })
  },
})
