import { sh } from '../../../connection/script.ts'
import { keepSecret } from '../../../secrets/secrets.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, integer, listOf, oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { isUrl } from '../net/http/exchange.ts'
import { combine, quietly, unchanged } from '../shared/decisions.ts'
import { modeParam } from '../shared/file-attributes.ts'
import { observeFile } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'
import { has, needs, survey } from '../shared/survey.ts'
import { ensureAbsent, ensureContent } from '../shared/write-file.ts'
import { fileStem, stanzaOf } from './apt/deb822.ts'
import { downloadKey } from './apt/download-key.ts'
import { SOURCES_FOLDER } from './apt/sources.ts'

const KEYS_FOLDER = '/etc/apt/keyrings'

// apt fetches and verifies as a user of its own.
const READABLE = { mode: 0o644, folders: { mode: 0o755 } }

const params = {
  name: text()
    .required()
    .map((name, parameter) => {
      if (fileStem(name) !== '') return name
      throw new ParameterError(parameter, `"${name}" cannot name a file`, 'Give a name with a letter or a digit in it.')
    })
    .describe('It also names the file in sources.list.d, and that of a downloaded key.'),
  state: oneOf('present', 'absent').default('present'),
  types: listOf(oneOf('deb', 'deb-src')).default(['deb']),
  uris: listOf(text()),
  suites: listOf(text()),
  components: listOf(text()),
  signed_by: text().describe("A key's URL, a keyring's path on the host, fingerprints, or an armored key itself."),
  architectures: listOf(text()),
  languages: listOf(text()),
  targets: listOf(text()),
  enabled: boolean(),
  trusted: boolean(),
  allow_downgrade_to_insecure: boolean(),
  allow_insecure: boolean(),
  allow_weak: boolean(),
  by_hash: boolean(),
  check_date: boolean(),
  check_valid_until: boolean(),
  date_max_future: integer(),
  inrelease_path: text(),
  pdiffs: boolean(),
  mode: modeParam().describe('Of the `.sources` file: `"0644"` unless given.'),
  install_python_debian: boolean().describe('Makes no difference: muster needs no python3-debian.'),
}
type Wanted = Arguments<typeof params>

/** One entry that lacks these makes apt refuse all of its sources. */
function requireAddress(wanted: Wanted): void {
  const lacking = (['uris', 'suites'] as const).find((key) => !wanted[key]?.join('').trim())
  if (lacking && wanted.enabled !== false) {
    throw new ParameterError(lacking, `${lacking} is needed`, 'apt cannot read a source that has none.')
  }
}

export const deb822Repository = hostModule({
  name: 'deb822_repository',
  summary: 'Add or remove a source of packages for apt, as a `.sources` file.',
  notes: [
    "It does not update apt's cache.",
    `A key at a URL is fetched by the host on every run, with curl or else with apt, and kept in ${KEYS_FOLDER}.`,
    'Unlike Ansible, it refuses a download that is no OpenPGP key, and an enabled source without `uris` or `suites`.',
  ],
  params,

  async observe(host, wanted) {
    const { name, state, uris = [], signed_by = '' } = wanted
    if (state === 'present') requireAddress(wanted)
    for (const uri of uris) keepSecret(/:\/\/[^/:@]*:([^/]+)@/.exec(uri)?.[1] ?? '')
    const read = (folder: string, extension: string) => observeFile(host, `${folder}/${fileStem(name)}.${extension}`)
    const [file, armoredKey, binaryKey, { keyring, curl }] = await Promise.all([
      read(SOURCES_FOLDER, 'sources'),
      read(KEYS_FOLDER, 'asc'),
      read(KEYS_FOLDER, 'gpg'),
      survey(host, {
        program: needs('apt-get', 'This module is for Debian and Ubuntu.'),
        curl: has('curl'),
        keyring: sh`[ -f ${literalPath(signed_by)} ]`,
      }),
    ])
    const offered =
      state === 'present' && isUrl(signed_by) ? await downloadKey(host, signed_by.trim(), curl.ok) : undefined
    return { file, armoredKey, binaryKey, offered, signedByFile: keyring.ok }
  },

  decide(wanted, { file, armoredKey, binaryKey, offered, signedByFile }) {
    const { state, mode = READABLE.mode, install_python_debian: _, ...fields } = wanted
    if (state === 'absent') {
      const removals = [file, armoredKey, binaryKey].map(ensureAbsent)
      return combine(...removals, unchanged({ dest: file.path, key_filename: binaryKey.path, repo: null }))
    }
    const keyFile = offered?.armored ? armoredKey : binaryKey
    const signed_by = offered ? keyFile.path : fields.signed_by
    const repo = stanzaOf({ ...fields, signed_by })
    return combine(
      offered ? quietly(ensureContent(keyFile, offered.content, READABLE)) : unchanged(),
      ensureContent(file, repo, { ...READABLE, mode }),
      unchanged({ dest: file.path, key_filename: offered || signedByFile ? signed_by : null, repo }),
    )
  },
})
