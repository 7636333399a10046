import { randomBytes } from 'node:crypto'
import { sh } from '../../../../connection/script.ts'
import { type Dict, Float, type Value } from '../../../../core/value.ts'
import { integer } from '../../../../python/objects.ts'
import type { Host } from '../../../sdk/host.ts'
import { isoTime } from '../times.ts'
import { clientFailure, type Login, withClients } from './client.ts'

export interface Answer {
  readonly rows: readonly Dict[]
  /** How many rows it gave or changed. */
  readonly count: number
  readonly milliseconds: Float
}

export type Session = Login & { readonly login_db?: string | undefined }

/** Gives the client each query whole, whatever semicolons it holds, and returns what it printed for each. */
async function converse(host: Host, session: Session, flags: readonly string[], queries: readonly string[]) {
  // A delimiter has at most 15 characters.
  const [end, mark] = ['$', 'mark'].map((start) => start + randomBytes(7).toString('hex'))
  const marking = `DO '${mark}'`
  const stdin = `DELIMITER ${end}\n${queries.map((query) => `${marking} ${end}\n${query}\n${end}\n`).join('')}`
  const database = !!session.login_db && `--database=${session.login_db}`
  const script = sh`client -vvv --comments --binary-mode --default-character-set=utf8mb4 ${flags} ${database}`
  const completed = await withClients(host, session, script, stdin)
  const afterMarks = completed.stdout.toString().split(new RegExp(`^${marking}\\s+-+\\s+Query OK.*`, 'm'))
  return { completed, outputs: afterMarks.slice(1) }
}

const ENTITIES = new Map(Object.entries({ lt: '<', gt: '>', amp: '&', quot: '"' }))
const unescaped = (text: string) => text.replace(/&(\w+);/g, (whole, name) => ENTITIES.get(name) ?? whole)

// The client's XML is not well formed, since it holds control characters as they are.
const FIELD = /<field name="([^"]*)"(?: xsi:nil="true" \/>|>([^<]*)<\/field>)/g
const OUTCOME = /^-{14}\n\n(?:<\?xml.*?<\/resultset>\s*)?(?:Query OK, )?(?:(\d+) rows? |Empty set)[^\n]*?\(([^)]*)\)/ms

type Row = (readonly [column: string, text: string | undefined])[]

function outcomeIn(output: string) {
  const [whole = '', count = 0, time = ''] = OUTCOME.exec(output) ?? []
  const rows = whole.split('<row>').slice(1)
  const unit = (name: string) => Number(new RegExp(`([\\d.]+) ${name}`).exec(time)?.[1] ?? 0)
  return {
    rows: rows.map(
      (row): Row => [...row.matchAll(FIELD)].map(([, name = '', text]) => [unescaped(name), text && unescaped(text)]),
    ),
    count: Number(count),
    milliseconds: new Float(Math.round((unit('hour') * 3600 + unit('min') * 60 + unit('sec')) * 1000)),
  }
}

const WHOLE = /^-?(0|[1-9]\d*)$/

/** Without a type, text that looks like a whole number is taken for one. */
function readValue(text: string | undefined, type: string | undefined): Value {
  if (text === undefined) return null
  if (type === undefined) return WHOLE.test(text) ? integer(BigInt(text)) : text
  if (/^(TINY|SHORT|INT24|LONG|LONGLONG|YEAR)$/.test(type)) return integer(BigInt(text))
  if (/^((NEW)?DECIMAL|FLOAT|DOUBLE)$/.test(type))
    return WHOLE.test(text) && type.endsWith('DECIMAL') ? integer(BigInt(text)) : new Float(Number(text))
  return /^(DATETIME|TIMESTAMP)$/.test(type) ? isoTime(text) : text
}

export const withoutLeadingComments = (query: string) =>
  query.replace(/^(?:\s|\/\*(?![!M]).*?\*\/|(?:-- |#)[^\n]*)*/s, '')

/** A query that has the same columns, and can change nothing. */
function describing(query: string): string | undefined {
  const code = withoutLeadingComments(query)
  if (/^(SHOW|DESC|DESCRIBE)\s[^;]*$/i.test(code) && !/\bANALYZE\b/i.test(code)) return code
  // After a semicolon could come a second statement, which must not run twice.
  const isOne = !code.replace(/'[^'\\\n]*'/g, '').includes(';')
  return isOne && /^(SELECT\b|WITH\b|\()/i.test(code) ? `SELECT * FROM (${code}\n) AS described LIMIT 0` : undefined
}

/** The client tells the types of columns only in a layout that does not keep their values exact, so it is asked apart. */
async function typesOf(host: Host, session: Session, queries: readonly (string | undefined)[]) {
  if (queries.every((query) => query === undefined)) return []
  const asked = ['SET SESSION TRANSACTION READ ONLY', ...queries.map((query) => query ?? 'DO 0')]
  const { outputs } = await converse(host, session, ['--table', '--column-type-info', '--force'], asked)
  return outputs.slice(1).map((output) => [...output.matchAll(/^Type: +(\w+)\nCollation: /gm)].map(([, type]) => type))
}

/** Runs queries in one session until one fails, and gives each one's rows with their values typed. */
export async function ask(host: Host, session: Session, given: readonly string[]): Promise<Answer[]> {
  const queries = given.map((query) => query.trim().replace(/;$/, ''))
  const { completed, outputs } = await converse(host, session, ['--xml'], queries)
  if (completed.status !== 0) throw clientFailure(completed)
  const outcomes = outputs.map(outcomeIn)
  const mayBeTyped = (rows: readonly Row[] = []) => rows.some((row) => row.some(([, text]) => /^-?\d/.test(text ?? '')))
  const descriptions = queries.map((query, at) => (mayBeTyped(outcomes[at]?.rows) ? describing(query) : undefined))
  const types = await typesOf(host, session, descriptions)
  return outcomes.map((outcome, at) => ({
    ...outcome,
    rows: outcome.rows.map((row) => {
      const known = types[at]?.length === row.length ? types[at] : []
      return new Map(row.map(([name, text], column) => [name, readValue(text, known[column])]))
    }),
  }))
}
