import type { Position } from '../core/errors.ts'
import type { Raw } from '../core/value.ts'

type Container = ReadonlyMap<Raw, Raw> | readonly Raw[]

/** Where a dictionary or list was written, and each of its keys and values. A list's keys are its indexes. */
export interface Layout {
  readonly at: Position
  readonly keys: Map<Raw, Position>
  readonly values: Map<Raw, Position>
}

// Kept beside the data, so that the data stays plain Maps and arrays.
export const layouts = new WeakMap<Container, Layout>()

export const positionOf = (container: Container) => layouts.get(container)?.at
export const keyPosition = (dict: ReadonlyMap<Raw, Raw>, key: Raw) => layouts.get(dict)?.keys.get(key)
export const valuePosition = (container: Container, key: Raw) => layouts.get(container)?.values.get(key)

/** For a dictionary that is put together from others. */
export function copyKeyPositions(from: ReadonlyMap<Raw, Raw>, to: ReadonlyMap<Raw, Raw>): void {
  const source = layouts.get(from)
  if (!source) return
  const target: Layout = layouts.get(to) ?? { at: source.at, keys: new Map(), values: new Map() }
  for (const [key, at] of source.keys) target.keys.set(key, at)
  layouts.set(to, target)
}

/** The source of each scalar whose text differs from it, through indentation, folding or escapes. */
export const writtenScalars = new WeakMap<Position, string>()

/** The place of `text.slice(start, end)`, where `text` begins at `at`. */
export function positionWithin(
  at: Position | undefined,
  text: string,
  start: number,
  end: number,
): Position | undefined {
  const spelling = at && writtenScalars.get(at)
  if (!at || (spelling === undefined && (at.length ?? text.length) !== text.length)) return at
  const source = spelling ?? text
  const from = spelling === undefined ? start : offsetIn(source, text, start)
  const to = spelling === undefined ? end : offsetIn(source, text, Math.max(start, end - 1)) + 1
  const lines = source.slice(0, from).split('\n')
  const column = (lines.length > 1 ? 1 : at.column) + (lines.at(-1)?.length ?? 0)
  const position = { file: at.file, line: at.line + lines.length - 1, column, length: Math.max(1, to - from) }
  if (spelling !== undefined) writtenScalars.set(position, source.slice(from, to))
  return position
}

/** Apart from white space, the characters of a scalar's text all stand in its source, in the same order. */
function offsetIn(source: string, text: string, index: number): number {
  let offset = -1
  for (const [character] of text.slice(0, index + 1).matchAll(/\S/g)) {
    offset = Math.max(offset, source.indexOf(character, offset + 1))
  }
  return Math.max(0, offset)
}
