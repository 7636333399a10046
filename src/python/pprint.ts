import type { Value } from '../core/value.ts'
import { repr, splitLines } from './text.ts'

const WIDTH = 80

/** Python's `pprint.pformat` as ansible-core 2.20 shows it: long text is broken into literals, and nothing else is. */
export function prettyRepr(value: Value): string {
  if (typeof value !== 'string' || repr(value).length <= WIDTH) return repr(value)
  const lines = splitLines(value, true)
  const pieces = lines.flatMap((line, row) => {
    const words = line.match(/\S+\s*|\s+/g) ?? []
    const filled = ['']
    for (const [index, word] of words.entries()) {
      const brackets = row === lines.length - 1 && index === words.length - 1 ? 2 : 1
      const current = filled.pop() ?? ''
      if (current === '' || repr(current + word).length + brackets <= WIDTH) filled.push(current + word)
      else filled.push(current, word)
    }
    return filled
  })
  return pieces.length === 1 ? repr(value) : `(${pieces.map(repr).join('\n ')})`
}
