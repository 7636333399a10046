/** Rows as Python's `csv.reader` gives them. Blank lines are left out. */
export function parseCsv(text: string, delimiter = ',', skipInitialSpace = false): string[][] {
  const mark = `\\u{${(delimiter.codePointAt(0) ?? 0).toString(16)}}`
  const field = new RegExp(
    `${skipInitialSpace ? ' *' : ''}(?:"((?:[^"]|"")*)"?)?([^${mark}\\r\\n]*)(${mark}|\\r\\n?|\\n|$)`,
    'gu',
  )
  const rows: string[][] = []
  let row: string[] = []
  for (const [, quoted, bare, end] of text.matchAll(field)) {
    if (row.length > 0 || quoted !== undefined || bare || end === delimiter) {
      row.push((quoted?.replaceAll('""', '"') ?? '') + bare)
    }
    if (end === delimiter || row.length === 0) continue
    rows.push(row)
    row = []
  }
  return rows
}
