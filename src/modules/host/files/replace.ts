import { TaskFailure } from '../../../core/errors.ts'
import { compileRegex } from '../../../python/regex.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { text } from '../../sdk/params.ts'
import { unchanged } from '../shared/decisions.ts'
import { observeFile, textOf } from '../shared/observe-path.ts'
import { applyEdit, editParams, editsItsPath, refuseDirectory } from './edit.ts'

/** The part of the text that lies after the one pattern and before the other. */
function sectionOf(whole: string, after = '', before = ''): { start: number; end: number } | undefined {
  if (!after && !before) return { start: 0, end: whole.length }
  const pattern = `${after || '\\A'}(?P<section>.*${after && before ? '?' : ''})(?P<closing>${before})`
  const match = compileRegex(pattern, { dotAll: true }).search(whole)
  if (!match) return undefined
  const end = match.end - (match.group('closing') ?? '').length
  return { start: end - (match.group('section') ?? '').length, end }
}

export const replace = hostModule({
  name: 'replace',
  summary: 'Replace every match of a pattern in a file.',
  params: {
    ...editParams,
    regexp: text().required().describe('`^` and `$` match at each line.'),
    replace: text().default('').describe('May refer to groups, as `\\1` or `\\g<name>`.'),
    after: text().describe('Replace only after this pattern, in which `.` also matches a newline.'),
    before: text().describe('Replace only before this pattern, in which `.` also matches a newline.'),
  },
  ...editsItsPath,

  observe: (host, { path }) => observeFile(host, path),

  decide(args, found) {
    refuseDirectory(found)
    if (!found.status) throw new TaskFailure(`Path ${found.path} does not exist !`, { rc: 257 })
    const whole = textOf(found)
    const section = sectionOf(whole, args.after, args.before)
    if (!section) return unchanged({ rc: 0, msg: 'Pattern for before/after params did not match the given file' })
    const old = whole.slice(section.start, section.end)
    const { text, count } = compileRegex(args.regexp, { multiline: true }).sub(args.replace, old)
    const edited = whole.slice(0, section.start) + text + whole.slice(section.end)
    const edit = text === old ? undefined : { text: edited, message: `${count} replacements made` }
    return applyEdit(found, edit, args, { rc: 0 })
  },
})
