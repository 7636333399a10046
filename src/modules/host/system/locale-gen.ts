import { lines, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { failureOf } from '../../sdk/host.ts'
import { type Change, hostModule } from '../../sdk/host-module.ts'
import { listOf, oneOf } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { quietly, unchanged } from '../shared/decisions.ts'
import { linesWithEnds, withFinalNewline } from '../shared/file-text.ts'
import { observeFile, textOf } from '../shared/observe-path.ts'
import { rowsOf } from '../shared/program-output.ts'
import { SYSTEM_PATH, survey } from '../shared/survey.ts'
import { ensureContent } from '../shared/write-file.ts'
import { oneLine } from './one-line.ts'

const LIST = '/etc/locale.gen'
const SUPPORTED = ['/usr/share/i18n/SUPPORTED', '/usr/local/share/i18n/SUPPORTED']
const GENERATED = sh`LC_ALL=C locale -a`

/** To glibc, `en_US.UTF-8` and `en_US.utf8` are one locale. */
const canonical = (name: string) =>
  name.replace(/(?<=\.)[^@]*/, (charset) => charset.toLowerCase().replace(/[^a-z\d]/g, ''))

const isAmong = (listing: string, name: string) => rowsOf(listing).map(canonical).includes(canonical(name))

/** Whether a line, which may be a comment, has this locale and a character set. */
function isEntryFor(name: string, line: string): boolean {
  const [, locale = ''] = /^[#\s]*([^#\s]\S*)[ \t]+[A-Z\d][\w-]*\s*$/.exec(line) ?? []
  return canonical(locale) === canonical(name)
}

const isComment = (line: string) => /^\s*#/.test(line)

function withLocale(text: string, name: string, supported: string | undefined): string {
  const rows = linesWithEnds(text)
  if (rows.some((line) => isEntryFor(name, line) && !isComment(line))) return text
  // The last, because the file's heading may give the locale as an example.
  const at = rows.findLastIndex((line) => isEntryFor(name, line))
  if (at >= 0) return rows.with(at, rows[at]?.replace(/^[#\s]+/, '') ?? '').join('')
  return supported === undefined ? text : `${withFinalNewline(text)}${supported}\n`
}

const withoutLocale = (text: string, name: string) =>
  linesWithEnds(text)
    .map((line) => (isEntryFor(name, line) && !isComment(line) ? `# ${line}` : line))
    .join('')

/** locale-gen ends with status 0 even where it could not compile a locale, so its work is checked. */
function generate(names: readonly string[], present: boolean): Change {
  return async (host) => {
    const script = lines([SYSTEM_PATH, sh`locale-gen ${present && '--keep-existing'}`])
    const completed = await host.run(script, { foreign: true })
    if (completed.status !== 0) throw failureOf(completed)
    const generated = await host.output(GENERATED)
    const wrong = names.filter((name) => isAmong(generated, name) !== present).join(', ')
    if (wrong === '') return undefined
    const why = present ? completed.stderr.toString().trim() : `It does not come from ${LIST}.`
    throw failureOf(completed, `locale-gen did not ${present ? 'make' : 'remove'} ${wrong}. ${why}`.trim())
  }
}

export const localeGen = hostModule({
  name: 'locale_gen',
  collections: ['community.general'],
  summary: 'Generate or remove locales, on Debian, Ubuntu and Arch.',
  notes: [
    `The host must have ${LIST}. A supported locale that it does not mention is added to it.`,
    'Unlike Ansible, it foresees a change in check mode, and removes the locales of a list that are there even if others are not.',
  ],
  params: {
    name: listOf(oneLine()).required().describe('As in `en_US.UTF-8`.'),
    state: oneOf('present', 'absent').default('present'),
  },

  async observe(host) {
    const [file, { generated, supported }] = await Promise.all([
      observeFile(host, LIST),
      survey(host, { generated: GENERATED, supported: sh`grep -hs . ${SUPPORTED}` }),
    ])
    return { file, generated: generated.text, supported: rowsOf(supported.text) }
  },

  decide({ name: names, state }, { file, generated, supported }) {
    if (!file.status) {
      throw new MusterError(`${LIST} does not exist`, { hint: 'Install the package locales in an earlier task.' })
    }
    const entryOf = (name: string) => supported.find((line) => isEntryFor(name, line))
    const unknown = names.filter((name) => !entryOf(name) && !isAmong(generated, name))
    if (unknown.length > 0) {
      const hint = `Give the first word of a line in ${SUPPORTED[0]}, such as en_US.UTF-8.`
      throw new ParameterError('name', `these locales are not available on the host: ${unknown.join(', ')}`, hint)
    }
    const present = state === 'present'
    const fields = { name: names, mechanism: 'glibc', ubuntu_mode: false }
    if (names.every((name) => isAmong(generated, name) === present)) return unchanged(fields)
    const edit = (text: string, name: string) =>
      present ? withLocale(text, name, entryOf(name)) : withoutLocale(text, name)
    const { changes, differences } = quietly(ensureContent(file, names.reduce(edit, textOf(file))))
    return { changes: [...changes, generate(names, present)], fields, differences }
  },
})
