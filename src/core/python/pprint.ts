import type { Value } from '../value.ts'
import { Tuple, tuple } from './objects.ts'
import { sortedBy } from './order.ts'
import { repr, splitLines } from './text.ts'

const WIDTH = 80

function sorted(value: Value): Value {
  if (value instanceof Map) return new Map(sortedBy(value, ([key]) => key).map(([key, item]) => [key, sorted(item)]))
  if (!Array.isArray(value)) return value
  return value instanceof Tuple ? tuple(value.map(sorted)) : value.map(sorted)
}

/** Long text as adjacent literals, broken at line ends and then between words. */
function literals(text: string, room: number, reserved: number): string[] {
  const lines = splitLines(text, true)
  return lines.flatMap((line, row) => {
    const words = line.match(/\S+\s*|\s+/g) ?? []
    const pieces = ['']
    for (const [index, word] of words.entries()) {
      const isLast = row === lines.length - 1 && index === words.length - 1
      const current = pieces.pop() ?? ''
      if (current === '' || repr(current + word).length <= room - (isLast ? reserved : 0)) pieces.push(current + word)
      else pieces.push(current, word)
    }
    return pieces.map(repr)
  })
}

/** `reserved` is the width of the brackets and comma that will follow. */
function layout(value: Value, column: number, reserved: number): string {
  const flat = repr(value)
  if (flat.length <= WIDTH - column - reserved) return flat
  if (typeof value === 'string') {
    const bracket = column === 0 ? 1 : 0
    const pieces = literals(value, WIDTH - column - bracket, reserved + bracket)
    const text = pieces.join(`\n${' '.repeat(column + bracket)}`)
    return bracket && pieces.length > 1 ? `(${text})` : text
  }
  if (!(value instanceof Map) && !Array.isArray(value)) return flat
  const members =
    value instanceof Map
      ? Array.from(value, ([key, item]) => ({ label: `${repr(key)}: `, item }))
      : value.map((item) => ({ label: '', item }))
  const lines = members.map(
    ({ label, item }, index) =>
      label + layout(item, column + 1 + label.length, index === members.length - 1 ? reserved + 1 : 1),
  )
  return flat[0] + lines.join(`,\n${' '.repeat(column + 1)}`) + flat.at(-1)
}

/** Python's `pprint.pformat`. */
export const prettyRepr = (value: Value): string => layout(sorted(value), 0, 0)
