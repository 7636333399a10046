import type { Position } from '../errors.ts'
import type { Raw, RawDict } from '../value.ts'

type Container = RawDict | Raw[]

/** Where a dictionary or list was written, and each of its keys and values. A list's keys are its indexes. */
export interface Layout {
  readonly at: Position
  readonly keys: Map<Raw, Position>
  readonly values: Map<Raw, Position>
}

// Kept beside the data, so that the data stays plain Maps and arrays.
export const layouts = new WeakMap<Container, Layout>()

export const positionOf = (container: Container) => layouts.get(container)?.at
export const keyPosition = (dict: RawDict, key: Raw) => layouts.get(dict)?.keys.get(key)
export const valuePosition = (container: Container, key: Raw) => layouts.get(container)?.values.get(key)

/** The place of `text.slice(start, end)`, where `text` begins at `at`. */
export function positionWithin(at: Position | undefined, text: string, start: number, end: number) {
  if (!at) return undefined
  // Quoting and folding shift the characters of a longer scalar, so only its start is certain.
  if (at.length !== undefined && at.length !== text.length) return at
  return { ...at, column: at.column + start, length: Math.max(1, end - start) } satisfies Position
}
