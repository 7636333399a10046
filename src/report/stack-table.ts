import { widthOf } from './width.ts'

/** Tags are anyone's text, and must not be able to drive the terminal. */
export const printable = (text: string): string => text.replace(/\p{Cc}/gu, '\uFFFD')

/** Lines with their columns lined up. A column that is empty in every row takes no room. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(printable))
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((most, row) => Math.max(most, widthOf(row[column] ?? '')), 0),
  )
  return cells.map((row) =>
    row
      .flatMap((cell, column) => (widths[column] ? cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell)) : []))
      .join('  ')
      .trimEnd(),
  )
}

export function counted(count: number, noun: string): string {
  return `${count} ${count === 1 ? noun : `${noun.replace(/(s|ch)$/, '$1e').replace(/cy$/, 'cie')}s`}`
}

/** As in `2 instances, 1 key pair`. */
export function tally(resources: readonly { kind: string }[]): string {
  const kinds = [...new Set(resources.map(({ kind }) => kind))]
  return kinds.map((kind) => counted(resources.filter((each) => each.kind === kind).length, kind)).join(', ')
}
