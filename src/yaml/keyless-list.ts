import { MusterError, type Position } from '../core/errors.ts'

const indentOf = (line: string) => line.search(/\S/)
const isItem = (line: string) => /^ *- /.test(line)
const HAS_VALUE = /^[ -]*\w+: +[^\s#|>&!]/

/** A list that starts among a dictionary's keys, as when a play leaves out `tasks:`. The parser trips on it or just before. */
export function keylessListNear({ file, line }: Position, text: string): MusterError | undefined {
  const lines = text
    .split('\n')
    .map((written, index) => ({ written, line: index + 1 }))
    .filter(({ written }) => !/^\s*(#|$)/.test(written))
  const first = lines.findIndex((each) => each.line >= line)
  for (const index of [first, first + 1]) {
    const item = lines[index]
    if (!item || !isItem(item.written)) continue
    const column = indentOf(item.written)
    const above = lines.slice(0, index).findLastIndex(({ written }) => indentOf(written) <= column)
    const [key = '', under = ''] = lines.slice(above, above + 2).map(({ written }) => written)
    const isTaken = HAS_VALUE.test(key) || !isItem(under)
    if (above < 0 || key.search(/[^ -]/) > column || !isTaken) continue
    return new MusterError('invalid YAML: this list has no key above it', {
      at: { file, line: item.line, column: column + 1 },
      hint: 'Put its key, such as "tasks:", on a line before it. If it goes on with an earlier list, line the dashes up.',
    })
  }
  return undefined
}
