import type { Position } from '../errors.ts'
import type { Raw } from '../value.ts'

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

/** The place of `text.slice(start, end)`, where `text` begins at `at`. */
export function positionWithin(
  at: Position | undefined,
  text: string,
  start: number,
  end: number,
): Position | undefined {
  if (!at) return undefined
  // Quoting and folding shift the characters of a longer scalar, so only its start is certain.
  if (at.length !== undefined && at.length !== text.length) return at
  const lines = text.slice(0, start).split('\n')
  const column = (lines.length > 1 ? 1 : at.column) + (lines.at(-1)?.length ?? 0)
  return { file: at.file, line: at.line + lines.length - 1, column, length: Math.max(1, end - start) }
}
