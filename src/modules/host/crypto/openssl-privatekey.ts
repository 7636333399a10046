import { lines, type Script, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Fields } from '../../../core/value.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, integer, oneOf, refused } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { type FoundPath, observePath } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'
import {
  COLLECTIONS,
  keep,
  observeOutput,
  outputParams,
  privately,
  remove,
  replace,
  secretContent,
  summaryDifference,
  withDraft,
} from './output-file.ts'
import {
  type KeyFormat,
  type KeySource,
  NEEDS_OPENSSL,
  outputOf,
  PASSPHRASE,
  type PrivateKey,
  passphraseParam,
  RAW_BYTES,
  readKey,
  runWithKey,
  withPassphrase,
} from './private-key.ts'
import { type KeyFound, needsNewKey, regenerateParams } from './regenerate.ts'
import { CURVES, fingerprints, KEY_TYPES, keysOf, keyText, opensslCurve } from './x509/public-key.ts'

const params = {
  ...outputParams,
  ...regenerateParams('full_idempotence'),
  type: oneOf(...keysOf(KEY_TYPES)).default('RSA'),
  size: integer().default(4096).describe('In bits, for RSA and DSA.'),
  curve: oneOf(...keysOf(CURVES)).describe('For ECC.'),
  passphrase: passphraseParam(),
  cipher: refused('A key with a passphrase is encrypted with AES-256.', 'auto', 'aes256'),
  format: oneOf('pkcs1', 'pkcs8', 'raw', 'auto', 'auto_ignore')
    .default('auto_ignore')
    .describe('`auto` is `pkcs1` where the type has that. `auto_ignore` also accepts an existing key in any format.'),
  format_mismatch: oneOf('regenerate', 'convert').default('regenerate'),
}
type Args = Arguments<typeof params>

const sourceFor = ({ path, passphrase, type }: Args): KeySource => ({
  parameter: 'path',
  path,
  passphrase,
  rawType: type,
})

function wantedKey({ type, size, curve }: Args): string {
  if (type === 'ECC' && !curve) throw new ParameterError('type', 'type is ECC but the following are missing: curve')
  return keyText(type, RAW_BYTES[type] ? undefined : type === 'ECC' ? curve : size)
}

const foundKey = ({ publicKey: { type, data } }: PrivateKey) => keyText(type, data.size ?? data.curve)

function wantedFormat({ type, format, passphrase }: Args): KeyFormat {
  const own = RAW_BYTES[type] ? 'raw' : 'pkcs1'
  if (format === 'auto' || format === 'auto_ignore') return own === 'raw' ? 'pkcs8' : own
  if (format === 'pkcs8' || (format === own && !(own === 'raw' && passphrase))) return format
  const key = format === own ? 'a key with a passphrase' : `a key of the type ${type}`
  throw new ParameterError('format', `${key} cannot be written in the format ${format}`, 'Use pkcs8.')
}

function generation({ type, size, curve }: Args): Script {
  if (type === 'DSA') return sh`openssl dsaparam -noout -genkey ${size}`
  if (type === 'ECC' && curve) return sh`openssl ecparam -noout -genkey -name ${opensslCurve(curve)}`
  return sh`openssl genpkey -algorithm ${type} ${type === 'RSA' && ['-pkeyopt', `rsa_keygen_bits:${size}`]}`
}

/** Writes the key that `print` prints to the draft, in the task's format. */
function saving(args: Args, print: Script, draft: string): Script {
  const format = wantedFormat(args)
  const convert =
    format === 'raw'
      ? sh`-outform DER | tail -c ${RAW_BYTES[args.type]}`
      : [format === 'pkcs1' && '-traditional', args.passphrase !== undefined && ['-aes256', '-passout', PASSPHRASE]]
  return sh`key=$(${print}) || exit; umask 077; printf '%s\n' "$key" | openssl pkey ${convert} >${literalPath(draft)}`
}

const keyFields = ({ return_content }: Args, key: PrivateKey | undefined, content: Buffer | undefined): Fields => ({
  fingerprint: key ? fingerprints(key.publicKey.bytes) : null,
  privatekey: return_content ? secretContent(key && content, key?.format === 'raw' ? 'base64' : 'utf8') : undefined,
})

/** Makes a key, or converts `old`. The file is replaced only once the new one has been read back. */
function write(host: Host, args: Args, file: FoundPath, old: PrivateKey | undefined): Promise<Fields> {
  return withDraft(host, file, args, async (draft) => {
    const saved = old
      ? runWithKey(host, old.source, saving(args, sh`pkey`, draft))
      : host.run(lines([NEEDS_OPENSSL, saving(args, generation(args), draft)]), withPassphrase(args.passphrase))
    outputOf(await saved, `make the key ${file.path}`)
    const [key, { content }] = await Promise.all([
      readKey(host, { ...sourceFor(args), path: draft, literal: true }),
      observePath(host, draft, { literal: true, content: args.return_content }),
    ])
    if (typeof key === 'string' || foundKey(key) !== (old ? foundKey(old) : wantedKey(args))) {
      const hint = `${file.path} was left as it was. Choose a usual size, such as 3072.`
      throw new MusterError(`the host's openssl cannot make a key that is ${wantedKey(args)}`, { hint })
    }
    const written = await replace(host, file, { hostFile: draft }, privately(args, file, 0o600))
    return { ...written, ...keyFields(args, key, content) }
  })
}

export const opensslPrivatekey = hostModule({
  name: 'openssl_privatekey',
  collections: COLLECTIONS,
  summary: 'Make a private key for TLS.',
  notes: [
    "The host's `openssl` makes the key, which leaves the host only with `return_content`. Its mode is 0600 by default.",
  ],
  params,

  async observe(host, args) {
    const present = args.state === 'present'
    const [file, key] = await Promise.all([
      observeOutput(host, args.path, present && args.return_content),
      present ? readKey(host, sourceFor(args)) : ('missing' as const),
    ])
    return { file, key }
  },

  decide(args, { file, key }) {
    const { type, size, curve } = args
    const old = typeof key === 'string' ? undefined : key
    const fields = {
      type,
      size,
      curve: type === 'ECC' ? curve : undefined,
      filename: file.path,
      ...keyFields(args, old, file.content),
    }
    if (args.state === 'absent') return remove(file, args, fields)

    const wanted = { key: wantedKey(args), format: wantedFormat(args) }
    const before = old && { key: foundKey(old), format: old.format }
    const wrongFormat = args.format !== 'auto_ignore' && before?.format !== wanted.format
    const converts = wrongFormat && args.format_mismatch === 'convert'
    const fits = before?.key === wanted.key && (converts || !wrongFormat)
    const found: KeyFound = typeof key === 'string' ? key : fits ? 'matches' : 'differs'
    const isNew = needsNewKey(args, found)
    if (!isNew && !converts) return keep(file, privately(args, file, 0o600), fields)
    return {
      changes: [(host) => write(host, args, file, isNew ? undefined : old)],
      fields,
      differences: [summaryDifference(file, before, { ...wanted, key: isNew ? `${wanted.key}, new` : before?.key })],
    }
  },
})
