import { lines, sh, type Word } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { asBoolean } from '../../../core/value.ts'
import { toText } from '../../../python/text.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { anything, boolean, oneOf, path, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { quietly } from '../shared/decisions.ts'
import { linesWithEnds, withFinalNewline } from '../shared/file-text.ts'
import { observeFile, textOf } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'
import { wordsOf } from '../shared/program-output.ts'
import { SYSTEM_PATH, survey } from '../shared/survey.ts'
import { ensureContent } from '../shared/write-file.ts'

const evened = (value: string) => wordsOf(value).join(' ')

/** Sets a key where it first stands and drops its repeats, or without `value` removes it. */
function withSetting(text: string, name: string, value: string | undefined): string {
  const rows = linesWithEnds(text)
  const own = (row: string) => row.split('=')[0]?.trim() === name
  const [first, ...repeats] = rows.filter(own)
  if (value === undefined) return rows.filter((row) => !own(row)).join('')
  if (first === undefined) return `${withFinalNewline(text)}${name}=${value}\n`
  if (repeats.length === 0 && evened(first.slice(first.indexOf('=') + 1)) === value) return text
  const at = rows.indexOf(first)
  return rows.map((row, index) => (index === at ? `${name}=${value}\n` : own(row) ? '' : row)).join('')
}

export const sysctl = hostModule({
  name: 'sysctl',
  collections: ['ansible.posix'],
  summary: 'Set a kernel parameter, now and for the next boot.',
  notes: [
    "The file's other lines stay as they are. A key that the kernel does not know is not written, if it would be loaded.",
  ],
  params: {
    name: text()
      .required()
      .aliases('key')
      .map((name, parameter) => {
        if (/^\w[^\s=]*$/.test(name.trim())) return name.trim()
        throw new ParameterError(parameter, `"${name}" cannot name a kernel parameter`)
      }),
    value: anything()
      .aliases('val')
      .map((value) => (asBoolean(value) === undefined ? evened(toText(value)) : String(Number(asBoolean(value))))),
    state: oneOf('present', 'absent').default('present'),
    sysctl_file: path().default('/etc/sysctl.conf'),
    reload: boolean().default(true).describe('Load the file after a change.'),
    sysctl_set: boolean().default(false).describe("Set the kernel's value too, if it differs."),
    ignoreerrors: boolean().default(false).describe('Forgive unknown keys.'),
  },

  async observe(host, { name, sysctl_file }) {
    const [file, { live }] = await Promise.all([
      observeFile(host, sysctl_file),
      survey(host, { live: sh`sysctl -n ${name}` }),
    ])
    return { file, live: live.ok ? evened(live.text) : undefined, check: host.check }
  },

  decide({ name, value, state, reload, sysctl_set, ignoreerrors }, { file, live, check }) {
    const present = state === 'present'
    if (present && !value) throw new ParameterError('value', 'missing required arguments: value')
    if (present && live === undefined && (reload || sysctl_set) && !ignoreerrors && !check) {
      throw new MusterError(`the kernel has no parameter ${name}`, {
        hint: 'Check the name, or load its module first.',
      })
    }
    const after = withSetting(textOf(file), name, present ? value : undefined)
    const written = after === textOf(file) ? { changes: [] } : quietly(ensureContent(file, after))
    const stale = present && live !== undefined && live !== value
    const run = (...words: Word[]) => lines([SYSTEM_PATH, sh`sysctl ${ignoreerrors && '-e'} ${words}`])
    const changes = [...(stale && sysctl_set ? [run('-w', `${name}=${value}`)] : []), ...written.changes]
    if (reload && (written.changes.length > 0 || stale)) changes.push(run('-p', literalPath(file.path)))
    return { ...written, changes }
  },
})
