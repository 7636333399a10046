import { MusterError } from '../core/errors.ts'

interface WrapOptions {
  readonly width: number
  readonly breakLongWords: boolean
  readonly breakOnHyphens: boolean
}

// After a hyphen between two runs of letters, and on either side of a dash typed as "--".
const HYPHEN_BREAK =
  /(?<=(?:\p{L}{2}|\p{L}-\p{L})-)(?=\p{L}-?\p{L})|(?<=[\p{L}\d!"'&.,?])(?=--+[\p{L}\d])|(?<=[\p{L}\d!"'&.,?]--+)(?=[\p{L}\d])/u

const isBlank = (chunk: readonly string[] | undefined) => chunk?.join('').trim() === ''

/** Breaks one line of text as Python's `textwrap.wrap` does. */
export function wrap(text: string, { width, breakLongWords, breakOnHyphens }: WrapOptions): string[] {
  if (width < 1) throw new MusterError('the width must be at least 1')
  const words = text.match(/[ \t-\r]+|[^ \t-\r]+/g) ?? []
  const waiting = words
    .flatMap((word) => (breakOnHyphens ? word.split(HYPHEN_BREAK) : [word]))
    .map((chunk) => [...chunk])
    .reverse()
  const lines: string[] = []
  while (waiting.length > 0) {
    if (lines.length > 0 && isBlank(waiting.at(-1))) waiting.pop()
    const line: string[][] = []
    let room = width
    let next = waiting.at(-1)
    for (; next && next.length <= room; next = waiting.at(-1)) {
      room -= next.length
      line.push(next)
      waiting.pop()
    }
    if (next && next.length > width) {
      const hyphen = breakOnHyphens ? next.slice(0, room).lastIndexOf('-') : -1
      const afterHyphen = hyphen > 0 && next.slice(0, hyphen).some((character) => character !== '-')
      if (breakLongWords) line.push(next.splice(0, afterHyphen ? hyphen + 1 : room))
      else if (line.length === 0) line.push(waiting.pop() ?? [])
    }
    if (isBlank(line.at(-1))) line.pop()
    if (line.length > 0) lines.push(line.flat().join(''))
  }
  return lines
}
