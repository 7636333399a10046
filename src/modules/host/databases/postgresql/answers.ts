import { randomBytes } from 'node:crypto'
import { type Dict, Float, type Value } from '../../../../core/value.ts'
import type { Statement } from './statements.ts'
import { readValue } from './values.ts'

export interface Answer {
  readonly rows: readonly Dict[]
  /** Such as `INSERT 0 1`. */
  readonly status: string
  readonly milliseconds: Float
}

const MAY_GIVE_ROWS = /^(SELECT|WITH|VALUES|TABLE|INSERT|UPDATE|DELETE|MERGE|EXPLAIN|CALL|FETCH|EXECUTE)$/

/** psql prints no status after the rows of these statements. */
function statusOfRows({ words: [first = ''] }: Statement, count: number): string {
  return /^(SHOW|EXPLAIN|CALL)$/.test(first) ? first : `${first === 'FETCH' ? first : 'SELECT'} ${count}`
}

/**
 * A psql script that runs each query, and a reader for what it prints. psql prints only text, so afterwards the
 * server is asked for the types of the query's columns, which runs nothing again.
 */
export function questioning(queries: readonly (readonly Statement[])[]) {
  const random = randomBytes(8).toString('hex')
  const [part, row, cell, nothing] = [`part${random}`, `row${random}`, `cell${random}`, `null${random}`]
  const mark = `\\echo ${part}`
  const settings = ['SET standard_conforming_strings = on; SET DateStyle = ISO;', '\\set SHOW_ALL_RESULTS off']
  const layout = ['tuples_only off', 'footer on', `recordsep ${row}`, `fieldsep ${cell}`, `null ${nothing}`]

  function ask(statements: readonly Statement[]): string[] {
    const { code = '', words = [] } = statements.at(-1) ?? {}
    const run = `${statements.map((each) => each.code).join('\\;')}\\g`
    const describe = ['\\set ON_ERROR_STOP off', '\\set ON_ERROR_ROLLBACK on', `${code}\\gdesc`]
    const resume = ['\\set ON_ERROR_STOP on', '\\set ON_ERROR_ROLLBACK off']
    const timed = ['\\timing on', '\\set QUIET off', mark, run, '\\set QUIET on', '\\timing off', mark]
    return [...timed, ...(MAY_GIVE_ROWS.test(words[0] ?? '') ? [...describe, ...resume] : [])]
  }

  /** A table is its heading, its rows and a line that counts them. */
  function tableIn(output: string) {
    const [heading = '', ...lines] = output.split(row)
    const after = (lines.pop() ?? heading).replace(/^\(\d+ rows?\)\n/, '').trim()
    return { columns: heading.split(cell), rows: lines.map((line) => line.split(cell)), after }
  }

  function read(output: string): Answer[] {
    const parts = output.split(`${part}\n`).slice(1)
    return queries.flatMap((statements, index) => {
      const { columns, rows, after } = tableIn(parts[index * 2] ?? '')
      const types = tableIn(parts[index * 2 + 1] ?? '').rows.map(([, type]) => type)
      const valueAt = (text = '', at: number): Value => (text === nothing ? null : readValue(text, types[at] ?? 'text'))
      const [, status, time = 0] = /(.*)\n?^Time: ([\d.]+) ms/m.exec(after) ?? []
      return statements.slice(-1).map((last) => ({
        rows: rows.map((cells) => new Map(columns.map((name, at) => [name, valueAt(cells[at], at)]))),
        status: status || statusOfRows(last, rows.length),
        milliseconds: new Float(Number(time)),
      }))
    })
  }

  const script = [...settings, ...layout.map((option) => `\\pset ${option}`), ...queries.flatMap(ask)]
  return { script: `${script.join('\n')}\n`, read }
}
