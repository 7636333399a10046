import { randomBytes } from 'node:crypto'
import { hostPath, sh } from '../../../connection/script.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { oneOf, path, text } from '../../sdk/params.ts'
import { SKIPPED_IN_CHECK_MODE } from '../shared/decisions.ts'
import { DEFINE_STAT, parseStatus, readStatus, statusFields } from '../shared/file-status.ts'

export const tempfile = hostModule({
  name: 'tempfile',
  summary: 'Make a private temporary file or directory.',
  params: {
    state: oneOf('file', 'directory').default('file'),
    path: path().describe('The folder to make it in: `$TMPDIR` or `/tmp` by default.'),
    prefix: text().default('ansible.'),
    suffix: text().default(''),
  },

  async act(host, { state, path, prefix, suffix }) {
    if (host.check) return SKIPPED_IN_CHECK_MODE
    // Not mktemp, which takes a suffix only in its GNU version. Both ways below fail if the name is taken.
    const name = prefix + randomBytes(4).toString('hex') + suffix
    const output = await host.output(sh`folder=${path ? hostPath(path) : sh`\${TMPDIR:-/tmp}`}
case $folder in /*) ;; *) folder=$PWD/\${folder#./};; esac; path=\${folder%/}/${name}
umask 077; set -C; ${state === 'file' ? sh`true >"$path"` : sh`mkdir "$path"`} || exit
${DEFINE_STAT}; ${readStatus(sh`"$path"`)}; printf '%s\0%s' "$path" "$status"`)
    const [made, status = ''] = output.split('\0')
    return { fields: { changed: true, path: made, ...statusFields(parseStatus(status)) } }
  },
})
