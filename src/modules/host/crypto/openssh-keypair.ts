import { hostPath } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Fields } from '../../../core/value.ts'
import type { Host } from '../../sdk/host.ts'
import { type Decision, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, integer, oneOf, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { combine, withFields } from '../shared/decisions.ts'
import { type FoundPath, textOf } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'
import {
  COLLECTIONS,
  fileParams,
  keep,
  observeOutput,
  privately,
  remove,
  replace,
  summaryDifference,
  withDraft,
} from './output-file.ts'
import { passphraseParam } from './private-key.ts'
import { needsNewKey, regenerateParams } from './regenerate.ts'
import { makeSshKey, parsePublicLine, readSshKey, type SshKey } from './ssh-key.ts'

function oneLine<T extends string | undefined>(value: T, name: string): T {
  if (/[\r\n]/.test(value ?? '')) throw new ParameterError(name, `${name} must be one line`)
  return value
}

const params = {
  ...fileParams,
  ...regenerateParams('partial_idempotence'),
  type: oneOf('rsa', 'dsa', 'ecdsa', 'ed25519').default('rsa'),
  size: integer().describe('In bits: by default 4096 for `rsa`, and 256 for `ecdsa`. The other types have one size.'),
  comment: text().map((value, name) => oneLine(value.trim(), name)),
  passphrase: passphraseParam().map(oneLine),
  private_key_format: oneOf('auto', 'pkcs1', 'pkcs8', 'ssh').default('auto'),
  backend: refused("The host's ssh-keygen does the work.", 'auto', 'opensshbin', 'cryptography'),
}
type Args = Arguments<typeof params>

const SIZES = {
  rsa: { usual: 4096, fits: (size: number) => size >= 1024, wanted: 'at least 1024' },
  dsa: { usual: 1024, fits: (size: number) => size === 1024, wanted: '1024' },
  ecdsa: { usual: 256, fits: (size: number) => [256, 384, 521].includes(size), wanted: '256, 384 or 521' },
}

function sizeOf({ type, size: given }: Args): number {
  if (type === 'ed25519') return 256
  const { usual, fits, wanted } = SIZES[type]
  const size = given ?? usual
  if (fits(size)) return size
  throw new ParameterError('size', `for the type ${type}, size must be ${wanted}, not ${size}`)
}

function formatOf({ type, private_key_format: format }: Args) {
  if (type !== 'ed25519' || format === 'auto' || format === 'ssh') return format
  throw new ParameterError('private_key_format', `an ed25519 key cannot be written in the format ${format}`, 'Use ssh.')
}

const fits = (args: Args, { type, size, format }: SshKey) =>
  type === args.type && size === sizeOf(args) && [format, 'auto'].includes(formatOf(args))

const publicText = ({ publicKey }: SshKey, comment = '') => `${publicKey} ${comment}`.trimEnd().concat('\n')

function writePair(host: Host, args: Args, file: FoundPath, publicFile: FoundPath): Promise<Fields> {
  const { type, comment = '', passphrase } = args
  return withDraft(host, file, args, async (draft) => {
    const wanted = { type, size: sizeOf(args), format: formatOf(args), comment, passphrase }
    await makeSshKey(host, literalPath(draft), wanted)
    const key = await readSshKey(host, literalPath(draft), passphrase)
    if (typeof key === 'string' || !fits(args, key)) {
      const hint = `${file.path} was left as it was. Choose a usual size, and leave private_key_format out.`
      throw new MusterError("the host's ssh-keygen cannot make such a key", { hint })
    }
    // The old key's mode is kept, as where a group may read host keys, but not one that lets everyone read it.
    const old = file.status?.mode ?? 0o600
    await replace(host, file, { hostFile: draft }, privately(args, file, old & 0o007 ? 0o600 : old))
    await replace(host, publicFile, publicText(key, comment), args)
    return { fingerprint: key.fingerprint, public_key: key.publicKey, comment }
  })
}

/** The public file follows the private one, whatever `regenerate` says. */
function ensurePublic(args: Args, file: FoundPath, key: SshKey): Decision {
  const line = parsePublicLine(textOf(file))
  const { comment = line?.key === key.publicKey ? line.comment : '' } = args
  if (line?.key === key.publicKey && line.comment === comment) return keep(file, args)
  async function write(host: Host) {
    await replace(host, file, publicText(key, comment), args)
    return { public_key: key.publicKey, comment }
  }
  return { changes: [write], differences: [summaryDifference(file, { ...line }, { key: key.publicKey, comment })] }
}

export const opensshKeypair = hostModule({
  name: 'openssh_keypair',
  collections: COLLECTIONS,
  summary: 'Make an SSH key, with its public key in `PATH.pub`.',
  notes: [
    "The host's `ssh-keygen` makes the key, which never leaves the host. `mode`, `owner` and `group` apply to both files.",
    'A new `comment` for an existing key goes into the public file alone.',
  ],
  params,

  async observe(host, { path, passphrase, state }) {
    const [file, publicFile, key] = await Promise.all([
      observeOutput(host, path, false),
      observeOutput(host, `${path}.pub`, true),
      state === 'present' ? readSshKey(host, hostPath(path), passphrase) : ('missing' as const),
    ])
    return { file, publicFile, key }
  },

  decide(args, { file, publicFile, key }) {
    const old = typeof key === 'string' ? undefined : key
    const wanted = { type: args.type, size: sizeOf(args) }
    const { key: public_key = '', comment = '' } = parsePublicLine(textOf(publicFile)) ?? {}
    const fields = { ...wanted, filename: file.path, fingerprint: old?.fingerprint ?? '', public_key, comment }
    if (args.state === 'absent') return combine(remove(file, args), remove(publicFile, args, fields))

    const format = formatOf(args)
    const isNew = needsNewKey(args, typeof key === 'string' ? key : fits(args, key) ? 'matches' : 'differs')
    if (old && !isNew) return withFields(combine(keep(file, args), ensurePublic(args, publicFile, old)), fields)
    const before = old && { type: old.type, size: old.size, format: old.format, key: old.fingerprint }
    return {
      changes: [(host) => writePair(host, args, file, publicFile)],
      fields,
      differences: [summaryDifference(file, before, { ...wanted, format, key: 'new' })],
    }
  },
})
