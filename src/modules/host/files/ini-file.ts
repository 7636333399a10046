import { TaskFailure } from '../../../core/errors.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, listOf, oneOf, path, record, text } from '../../sdk/params.ts'
import { atMostOne } from '../../sdk/read-arguments.ts'
import { withFields } from '../shared/decisions.ts'
import { attributeParams, ensureAttributes } from '../shared/file-attributes.ts'
import { linesWithEnds } from '../shared/file-text.ts'
import { observeFile, textOf } from '../shared/observe-path.ts'
import { backupParam, ensureContent } from '../shared/write-file.ts'
import { type Edit, editsItsPath, missingFile, refuseDirectory } from './edit.ts'
import { hasSetting, linesFor, type Setting, withoutSetting, withSetting } from './ini-edit.ts'

const valueParams = { value: text(), values: listOf(text()).describe('Several values, each on a line of its own.') }

const params = {
  path: path().required().aliases('dest'),
  section: text().describe('Without it, the option stands before the first section.'),
  section_has_values: listOf(record({ option: text().required(), ...valueParams })).describe(
    'Of several sections with the name, take the first that has these options.',
  ),
  option: text().describe('Without it, the task is about the whole section.'),
  ...valueParams,
  state: oneOf('present', 'absent').default('present'),
  exclusive: boolean().default(true).describe("Replace or remove the option's other values too."),
  allow_no_value: boolean().default(false).describe('Allow an option with no `=`.'),
  no_extra_spaces: boolean().default(false).describe('Write no spaces around `=`.'),
  ignore_spaces: boolean().default(false).describe('Leave a line that differs only in the spaces around `=`.'),
  modify_inactive_option: boolean().default(true).describe('Reuse a line in which the option is commented out.'),
  create: boolean().default(true),
  follow: boolean().default(false).describe('Write to what a link leads to, instead of replacing the link.'),
  backup: backupParam,
  ...attributeParams,
}

type Args = Arguments<typeof params>

function settingOf(given: { option: string } & Arguments<typeof valueParams>): Setting {
  atMostOne(given, 'value', 'values')
  return { option: given.option, values: [...new Set(given.value === undefined ? given.values : [given.value])] }
}

/** Where a section's lines are, its heading left out. */
function locate(lines: readonly string[], { section }: Args, required: readonly Setting[]) {
  const headings = lines.flatMap((line, index) => (/^\s*\[.*\]/.test(line) ? [index] : []))
  const spans = [-1, ...headings].map((heading, at) => ({ start: heading + 1, end: headings[at] ?? lines.length }))
  const nameAt = (start: number) => /^\s*\[\s*(.*?)\s*\]\s*([#;].*)?$/s.exec(lines[start - 1] ?? '')?.[1]
  if (!section) return spans[0]
  return spans.find(
    ({ start, end }) =>
      nameAt(start) === section.trim() && required.every((each) => hasSetting(lines.slice(start, end), each)),
  )
}

function editOf(lines: readonly string[], args: Args): Edit {
  const { option, section, state } = args
  const setting = option ? settingOf({ ...args, option }) : undefined
  const required = (args.section_has_values ?? []).map(settingOf)
  const span = locate(lines, args, required)
  if (!span) {
    if (state === 'absent') return undefined
    const settings = [...required.filter((each) => each.option !== option), ...(setting ? [setting] : [])]
    const added = [`[${section}]\n`, ...settings.flatMap((each) => linesFor(each, args))]
    return { text: [...lines, ...added].join(''), message: setting ? 'section and option added' : 'only section added' }
  }
  const { start, end } = span
  const replaced = (from: number, body: readonly string[]) =>
    [...lines.slice(0, from), ...body, ...lines.slice(end)].join('')
  if (!setting) {
    return state === 'absent' ? { text: replaced(Math.max(start - 1, 0), []), message: 'section removed' } : undefined
  }
  if (state === 'absent') {
    return { text: replaced(start, withoutSetting(lines.slice(start, end), setting, args)), message: 'option changed' }
  }
  const { body, added } = withSetting(lines.slice(start, end), setting, args)
  return { text: replaced(start, body), message: added ? 'option added' : 'option changed' }
}

const BYTE_ORDER_MARK = '\ufeff'

export const iniFile = hostModule({
  name: 'ini_file',
  collections: ['community.general'],
  summary: 'Set or remove an option or section of an INI file.',
  params,
  ...editsItsPath,

  observe(host, args) {
    const { state, option, value, values = [], allow_no_value } = args
    if (state === 'present' && option && value === undefined && values.length === 0 && !allow_no_value) {
      throw new TaskFailure(
        `the option ${option} has no value`,
        {},
        { hint: 'Give value or values, or add allow_no_value: true.' },
      )
    }
    return observeFile(host, args.path)
  },

  decide(args, found) {
    refuseDirectory(found)
    if (!found.status && !args.create) throw missingFile(`Destination ${found.path} does not exist!`)
    const original = textOf(found)
    const mark = original.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : ''
    // As in Ansible, a new file starts with a blank line.
    const ended = original.endsWith('\n') ? original.slice(mark.length) : `${original.slice(mark.length)}\n`
    const edit = editOf(linesWithEnds(ended), args)
    const fields = { path: found.path, msg: 'OK' }
    if (!edit || edit.text === ended) return withFields(ensureAttributes(found, args), fields)
    const target = args.follow ? found : { ...found, realPath: found.path }
    return withFields(ensureContent(target, mark + edit.text, { ...args, folders: {} }), {
      ...fields,
      msg: edit.message,
    })
  },
})
