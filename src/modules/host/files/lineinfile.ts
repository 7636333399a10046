import { indexesMatching } from '../../../computing/matching.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { compileRegex } from '../../../python/regex.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, text } from '../../sdk/params.ts'
import { atMostOne } from '../../sdk/read-arguments.ts'
import { unchanged } from '../shared/decisions.ts'
import { linesWithEnds } from '../shared/file-text.ts'
import { observeFile, textOf } from '../shared/observe-path.ts'
import { applyEdit, type Edit, editParams, editsItsPath, insertLines, missingFile, refuseDirectory } from './edit.ts'

const params = {
  ...editParams,
  state: oneOf('present', 'absent').default('present'),
  line: text().aliases('value'),
  regexp: text().aliases('regex').describe('The last line that matches is replaced. With `absent`, all are removed.'),
  search_string: text().describe('Like `regexp`, but plain text.'),
  backrefs: boolean().default(false).describe('Expand `\\1` in `line`, and change nothing unless `regexp` matches.'),
  insertafter: text().describe('A pattern for the line that a new one follows, or `EOF`.'),
  insertbefore: text().describe('A pattern for the line that a new one precedes, or `BOF`.'),
  firstmatch: boolean().default(false).describe('Use the first line that matches, not the last.'),
  create: boolean().default(false).describe('Make the file, and the folders above it, if it is missing.'),
}

type Args = Arguments<typeof params>
type Test = (line: string) => boolean

const matching = (pattern: string): Test => {
  const regex = compileRegex(pattern)
  return (line) => regex.search(line) !== undefined
}

const equalTo = (wanted: string | undefined) => (line: string) => line.replace(/[\r\n]+$/, '') === wanted

function selector({ regexp, search_string }: Args): Test | undefined {
  if (regexp !== undefined) return matching(regexp)
  return search_string === undefined ? undefined : (line) => line.includes(search_string)
}

const indexOf = (lines: readonly string[], test: Test, { firstmatch }: Args) =>
  indexesMatching(lines, test).at(firstmatch ? 0 : -1) ?? -1

function placeForNewLine(lines: readonly string[], args: Args): number {
  const { insertafter, insertbefore } = args
  const anchor = insertafter || insertbefore
  if (anchor === 'BOF') return 0
  const index = !anchor || insertafter === 'EOF' ? -1 : indexOf(lines, matching(anchor), args)
  if (index < 0) return lines.length
  return insertafter ? index + 1 : index
}

function putLine(lines: readonly string[], line: string, args: Args): Edit {
  const test = selector(args)
  const matched = test ? indexOf(lines, test, args) : -1
  const index = matched < 0 ? lines.findLastIndex(equalTo(line)) : matched
  const old = lines[index]
  if (old === undefined) {
    if (args.backrefs) return undefined
    return { text: insertLines(lines, placeForNewLine(lines, args), [`${line}\n`]).join(''), message: 'line added' }
  }
  const expanded =
    (args.backrefs
      ? compileRegex(args.regexp ?? '')
          .search(old)
          ?.expand(line)
      : undefined) ?? line
  const ended = expanded.endsWith('\n') ? expanded : `${expanded}\n`
  return ended === old ? undefined : { text: lines.with(index, ended).join(''), message: 'line replaced' }
}

function checkArguments(args: Args): void {
  atMostOne(args, 'insertbefore', 'insertafter')
  atMostOne(args, 'regexp', 'search_string')
  const { state, line, regexp, search_string, backrefs } = args
  if (state === 'absent' && (line ?? regexp ?? search_string) === undefined) {
    throw new TaskFailure('one of line, search_string, or regexp is required with state=absent')
  }
  if (state === 'present' && backrefs && regexp === undefined) {
    throw new TaskFailure('regexp is required with backrefs=true')
  }
  if (state === 'present' && line === undefined) throw new TaskFailure('line is required with state=present')
}

export const lineinfile = hostModule({
  name: 'lineinfile',
  summary: 'Make sure that a file has a line, or does not have it.',
  params,
  ...editsItsPath,

  observe(host, args) {
    checkArguments(args)
    if (args.regexp === '' || args.search_string === '') {
      host.warn('an empty regexp or search_string matches every line', 'To mean that, write regexp: "^".')
    }
    return observeFile(host, args.path)
  },

  decide(args, found) {
    refuseDirectory(found)
    const lines = linesWithEnds(textOf(found))
    const options = { ...args, backupKey: 'backup' }
    if (args.state === 'present') {
      if (!found.status && !args.create) throw missingFile(`Destination ${found.path} does not exist !`)
      return applyEdit(found, putLine(lines, args.line ?? '', args), options, { backup: '' })
    }
    if (!found.status) return unchanged({ msg: 'file not present' })
    const unwanted = selector(args) ?? equalTo(args.line)
    const gone = new Set(indexesMatching(lines, unwanted))
    const kept = lines.filter((_, index) => !gone.has(index))
    const count = lines.length - kept.length
    const edit = count > 0 ? { text: kept.join(''), message: `${count} line(s) removed` } : undefined
    return applyEdit(found, edit, options, { backup: '', found: count })
  },
})
