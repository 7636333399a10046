import type { Difference } from '../../../core/events.ts'

/** `--diff` does not show files larger than this. */
export const LARGEST_DIFFERENCE = 104_448

/** `undefined` stands for content that was too large to read. */
export function contentDifference(path: string, before: Buffer | undefined, after: Buffer | undefined): Difference {
  if (!before || !after || Math.max(before.length, after.length) > LARGEST_DIFFERENCE) {
    return { note: `diff skipped: ${path} is larger than ${LARGEST_DIFFERENCE} bytes` }
  }
  if (before.includes(0) || after.includes(0)) return { note: `diff skipped: ${path} is a binary file` }
  return { path, before: before.toString(), after: after.toString() }
}

export const secretDifference = (path: string): Difference => ({ note: `diff skipped: ${path} comes from a vault` })

/** Takes each property that changes, with its old and new value. */
export function attributeDifference(
  path: string,
  changes: Record<string, (string | number | undefined)[]>,
): Difference {
  const side = (index: number) =>
    Object.entries(changes)
      .map(([name, values]) => `${name}: ${values[index]}\n`)
      .join('')
  return { path, before: side(0), after: side(1) }
}
