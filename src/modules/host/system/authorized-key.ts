import { sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, path, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { download } from '../net/http/fetch-url.ts'
import { quietly, withFields } from '../shared/decisions.ts'
import { statusFields } from '../shared/file-status.ts'
import { linesWithEnds, withFinalNewline } from '../shared/file-text.ts'
import { observePath, textOf } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'
import { ensureContent } from '../shared/write-file.ts'
import { accountName, findAccount, parseAccount } from './accounts/accounts.ts'
import { type KeyLine, parseKeyLine, sameKeyLine, spellKeyLine } from './accounts/key-line.ts'
import { oneLine } from './one-line.ts'

const params = {
  user: accountName().required(),
  key: text().required().describe('Public keys, one a line, or a URL that has them.'),
  state: oneOf('present', 'absent').default('present'),
  key_options: oneLine(),
  comment: oneLine(),
  exclusive: boolean().default(false).describe('Remove every other line.'),
  path: path().describe("`.ssh/authorized_keys` in the user's home by default."),
  manage_dir: boolean().default(true).describe("Make the file's folder, and give it to the user with mode 0700."),
  follow: boolean().default(false).describe('Write through a symbolic link, instead of replacing it.'),
  validate_certs: boolean().default(true),
}
type Wanted = Arguments<typeof params>

function keysIn(source: string, { key_options, comment }: Wanted): KeyLine[] {
  const rows = source.split('\n').filter((row) => !/^\s*(#|$)/.test(row))
  return rows.map((row) => {
    const key = parseKeyLine(row)
    // The text is not repeated: it may be a private key that was given by mistake.
    if (!key) {
      throw new ParameterError('key', 'invalid key specified', 'Give a public key, as in an id_ed25519.pub file.')
    }
    return { ...key, options: key_options ?? key.options, comment: comment ?? key.comment }
  })
}

function edited(text: string, keys: readonly KeyLine[], { state, exclusive }: Wanted): string {
  const wanted = new Map(keys.map((key) => [key.blob, key]))
  const pending = new Map(state === 'present' ? wanted : [])
  const kept = linesWithEnds(text).filter((line) => {
    const key = parseKeyLine(line)
    const match = key && wanted.get(key.blob)
    if (!key || !match) return !(exclusive && state === 'present')
    if (state === 'absent' || !sameKeyLine(key, match)) return false
    pending.delete(key.blob)
    return true
  })
  if (pending.size === 0) return kept.join('')
  return withFinalNewline(kept.join('')) + [...pending.values()].map(spellKeyLine).join('')
}

export const authorizedKey = hostModule({
  name: 'authorized_key',
  collections: ['ansible.posix'],
  summary: "Add or remove keys in a user's authorized_keys.",
  params,

  async observe(host, { user, key, path, follow, validate_certs }) {
    const look = { follow: true, content: true }
    const [entry, guessed, source] = await Promise.all([
      host.run(findAccount(user)),
      observePath(host, path ?? `~${user}/.ssh/authorized_keys`, look),
      /^(https?|file):\/\//.test(key) ? download(host, key.trim(), { validate_certs }) : key,
    ])
    const account = parseAccount(entry.stdout.toString())
    if (!account && !host.check) {
      throw new MusterError(`there is no user ${user} on this host`, { hint: 'Add it with the user module first.' })
    }
    // The shell does not take every name after a tilde.
    const unexpanded = account && path === undefined && guessed.path.startsWith('~')
    const read = unexpanded
      ? await observePath(host, `${account.home}/.ssh/authorized_keys`, { ...look, literal: true })
      : guessed
    const file = read.link && !follow ? await observePath(host, read.path, { literal: true }) : read
    return { account, file: { ...file, content: read.content }, source: source.toString() }
  },

  decide(wanted, { account, file, source }) {
    const { manage_dir, key_options = null, comment = null, path = null } = wanted
    const fields = {
      ...wanted,
      key_options,
      comment,
      path,
      keyfile: file.path,
      ...(path !== null && file.status && statusFields(file.status)),
    }
    const keys = keysIn(source, wanted)
    if (keys.length === 0 && wanted.exclusive && source !== wanted.key) {
      throw new MusterError(`${wanted.key} has no keys, and exclusive would remove them all`)
    }
    const after = edited(textOf(file), keys, wanted)
    if (after === textOf(file)) return { changes: [], fields }
    const [owner, group] = [account?.uid, account?.gid].map((id) => id?.toString())
    const written = ensureContent(file, after, { owner, group, mode: 0o600, folders: manage_dir ? {} : undefined })
    // Ansible describes the file only where the task named it.
    const { changes, differences } = path === null ? quietly(written) : written
    const folder = literalPath(file.path.replace(/[^/]*$/, '.'))
    const secure = sh`chown ${`${owner}:${group}`} ${folder} && chmod 700 ${folder} &&
  { [ ! -e /sys/fs/selinux/enforce ] || restorecon -R ${folder} || :; }`
    return withFields({ changes: manage_dir ? [...changes, secure] : changes, differences }, fields)
  },
})
