import { stripVTControlCharacters } from 'node:util'
import { widthOf } from './width.ts'

const HANGING = '    '

/** Breaks long lines between words. The rest of a table's row is indented, so that it does not look like a new row. */
export const wrap = (text: string, width: number): string => text.replace(/.+/g, (line) => wrapLine(line, width))

function wrapLine(line: string, width: number): string {
  if (widthOf(line) <= width) return line
  const indent = stripVTControlCharacters(line).includes('  ') ? HANGING : ''
  const lines: string[] = []
  let current = ''
  for (const [word] of line.matchAll(/ *[^ ]+/g)) {
    if (current !== '' && widthOf(current + word) > width) {
      lines.push(current)
      current = indent + word.trimStart()
    } else current += word
  }
  return [...lines, current].join('\n')
}
