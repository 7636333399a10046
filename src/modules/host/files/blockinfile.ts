import { indexesMatching } from '../../../computing/matching.ts'
import { compileRegex } from '../../../python/regex.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, text } from '../../sdk/params.ts'
import { atMostOne } from '../../sdk/read-arguments.ts'
import { unchanged } from '../shared/decisions.ts'
import { linesWithEnds } from '../shared/file-text.ts'
import { observeFile, textOf } from '../shared/observe-path.ts'
import { applyEdit, editParams, editsItsPath, insertLines, missingFile, refuseDirectory } from './edit.ts'

const params = {
  ...editParams,
  state: oneOf('present', 'absent').default('present'),
  block: text().default('').aliases('content').describe('An empty block is removed, with its markers.'),
  marker: text().default('# {mark} ANSIBLE MANAGED BLOCK').describe('The line above and below the block.'),
  marker_begin: text().default('BEGIN').describe('Stands for `{mark}` above the block.'),
  marker_end: text().default('END').describe('Stands for `{mark}` below the block.'),
  insertafter: text().describe('A pattern for the line that a new block follows, or `EOF`.'),
  insertbefore: text().describe('A pattern for the line that a new block precedes, or `BOF`.'),
  prepend_newline: boolean().default(false).describe('Keep a blank line above the block.'),
  append_newline: boolean().default(false).describe('Keep a blank line below the block.'),
  create: boolean().default(false).describe('Make the file, and the folders above it, if it is missing.'),
}

type Args = Arguments<typeof params>

/** The index of the line that the pattern picks. A pattern with `(?m)` may span lines. */
function anchorLine(lines: readonly string[], pattern: string, side: 'start' | 'end'): number {
  const regex = compileRegex(pattern)
  if (!/^\(\?[a-z]*m[a-z]*\)/.test(pattern)) return indexesMatching(lines, (line) => regex.search(line)).at(-1) ?? -1
  const whole = lines.join('')
  const match = regex.search(whole)
  return match ? whole.slice(0, match[side]).split('\n').length - 1 : -1
}

function placeForNewBlock(lines: readonly string[], { insertafter, insertbefore }: Args): number {
  if (insertbefore === 'BOF') return 0
  const anchor = insertafter ?? insertbefore
  if (anchor === undefined || insertafter === 'EOF') return lines.length
  const index = anchorLine(lines, anchor, insertafter === undefined ? 'start' : 'end')
  if (index < 0) return lines.length
  return insertafter === undefined ? index : Math.min(index + 1, lines.length)
}

function withBlock(original: string, args: Args): string {
  const { block, state } = args
  const markerLine = (mark: string) => `${args.marker.split('{mark}').join(mark)}\n`
  const [begin, end] = [markerLine(args.marker_begin), markerLine(args.marker_end)]
  const lines = linesWithEnds(original)
  // An editor may have dropped the newline after a marker that ends the file.
  const marks = [begin, end].map((mark) => lines.findLastIndex((line) => line === mark || `${line}\n` === mark))
  const [first, last] = [Math.min(...marks), Math.max(...marks)]
  const at = first < 0 ? placeForNewBlock(lines, args) : first
  const rest = first < 0 ? lines : lines.toSpliced(first, last - first + 1)

  const present = state === 'present'
  const blankUnless = (neighbour: string | undefined) => (neighbour === undefined || neighbour === '\n' ? [] : ['\n'])
  return insertLines(rest, at, [
    ...(present && args.prepend_newline ? blankUnless(rest[at - 1]) : []),
    ...(present && block ? [begin, block.endsWith('\n') ? block : `${block}\n`, end] : []),
    ...(present && args.append_newline ? blankUnless(rest[at]) : []),
  ]).join('')
}

export const blockinfile = hostModule({
  name: 'blockinfile',
  summary: 'Keep a block of lines between two markers in a file.',
  params,
  ...editsItsPath,

  observe(host, args) {
    atMostOne(args, 'insertbefore', 'insertafter')
    return observeFile(host, args.path)
  },

  decide(args, found) {
    refuseDirectory(found)
    if (!found.status && !args.create) throw missingFile(`Path ${found.path} does not exist !`)
    if (!found.status && args.state === 'absent') return unchanged({ msg: `File ${found.path} not present` })
    const original = textOf(found)
    const text = withBlock(original, args)
    if (!found.status) return applyEdit(found, { text, message: 'File created' }, args)
    const message = args.state === 'present' && args.block ? 'Block inserted' : 'Block removed'
    return applyEdit(found, text === original ? undefined : { text, message }, args)
  },
})
