import { structuredPatch } from 'diff'
import type { Difference } from '../core/events.ts'
import { inert } from './inert.ts'
import { scrubDifference } from './scrub.ts'
import type { Style } from './style.ts'

/** A unified diff, as `--diff` shows it. */
export function renderDifference(given: Difference, style: Style): string {
  const difference = scrubDifference(given)
  if ('note' in difference) return difference.note
  const { path, before, after } = difference
  if (before === after) {
    return 'note' in given || given.before === given.after ? '' : `${path ?? 'the text'}: only a secret differs`
  }
  const patch = structuredPatch('', '', before, after, undefined, undefined, { context: 3, maxEditLength: 5000 })
  if (!patch) return `${path ?? 'the text'}: too many lines differ to show`
  const paint = (line: string) => (line[0] === '+' ? style.ok(line) : line[0] === '-' ? style.failed(line) : line)
  const range = (start: number, count: number) => (count === 1 ? start : `${count === 0 ? start - 1 : start},${count}`)
  const suffix = path ? `: ${path}` : ''
  return [
    paint(`--- before${suffix}`),
    paint(`+++ after${suffix}`),
    ...patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      style.skipped(`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`),
      ...lines.map((line) => paint(inert(line))),
    ]),
    '',
  ].join('\n')
}
