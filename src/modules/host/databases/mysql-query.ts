import { Float, type Value } from '../../../core/value.ts'
import { dumpJson } from '../../../python/json.ts'
import { isInteger } from '../../../python/objects.ts'
import { toText } from '../../../python/text.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, dictionary, text } from '../../sdk/params.ts'
import { SKIPPED_IN_CHECK_MODE } from '../shared/decisions.ts'
import { type Answer, ask, withoutLeadingComments } from './mysql/answers.ts'
import { CLIENT_NOTE, COLLECTIONS, loginParams } from './mysql/client.ts'
import { sessionSettings, sql } from './mysql/sql.ts'
import { boundQueries, queryParams } from './user-queries.ts'

function spellValue(value: Value): string {
  if (value === null) return 'NULL'
  if (typeof value === 'boolean') return value ? '1' : '0'
  if (isInteger(value) || (value instanceof Float && Number.isFinite(value.value))) return toText(value)
  if (Array.isArray(value)) return `(${value.map(spellValue).join(',')})`
  return sql`${value instanceof Map ? dumpJson(value) : toText(value)}`.text
}

// The arguments are quoted with backslashes. The rest of the server's mode, such as its strictness, stays.
const WITH_BACKSLASHES = "SET SESSION sql_mode = REPLACE(@@sql_mode, 'NO_BACKSLASH_ESCAPES', '')"

function changesData(query: string, answer: Answer | undefined): boolean {
  const code = withoutLeadingComments(query)
  if (/^(INSERT|UPDATE|DELETE|REPLACE)\b/i.test(code)) return Boolean(answer?.count)
  return /^(CREATE|DROP|ALTER|RENAME|TRUNCATE)\b/i.test(code)
}

export const mysqlQuery = hostModule({
  name: 'mysql_query',
  collections: COLLECTIONS,
  summary: 'Run SQL on a MySQL or MariaDB server.',
  notes: [
    CLIENT_NOTE,
    'It is skipped in check mode.',
    'As in Ansible, a change is a CREATE, DROP, ALTER, RENAME or TRUNCATE, or an INSERT, UPDATE, DELETE or REPLACE of a row.',
    'Binary values do not come through the client whole. Select them with HEX().',
    'The types of columns are known for SELECT and SHOW. In the rows of a procedure or a temporary table, what looks like a whole number becomes one.',
  ],
  params: {
    ...queryParams,
    login_db: text(),
    single_transaction: boolean().default(false).describe('Commit the queries together, or none of them.'),
    session_vars: dictionary(),
    ...loginParams,
  },

  async act(host, wanted) {
    const queries = boundQueries(wanted, spellValue)
    if (host.check) return SKIPPED_IN_CHECK_MODE
    const before = [
      ...sessionSettings(wanted.session_vars).map(({ text }) => text),
      ...(queries.some((query, at) => query !== wanted.query[at]) ? [WITH_BACKSLASHES] : []),
      ...(wanted.sql_log_bin ? [] : ['SET sql_log_bin = 0']),
      `SET autocommit = ${wanted.single_transaction ? 0 : 1}`,
    ]
    const answers = (await ask(host, wanted, [...before, ...queries, 'COMMIT'])).slice(before.length, -1)
    return {
      fields: {
        changed: queries.some((query, at) => changesData(query, answers[at])),
        executed_queries: queries,
        query_result: answers.map(({ rows }) => rows),
        rowcount: answers.map(({ count }) => count),
        execution_time_ms: answers.map(({ milliseconds }) => milliseconds),
      },
    }
  },
})
