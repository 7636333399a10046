import { hostModule } from '../../sdk/host-module.ts'
import { boolean, listOf, refused, text } from '../../sdk/params.ts'
import { type Answer, questioning } from './postgresql/answers.ts'
import { CLIENT_NOTE, COLLECTIONS, databaseParam, loginParams, runScript, scriptOf } from './postgresql/client.ts'
import { identifier, joined, sql } from './postgresql/sql.ts'
import { type Statement, statementsOf } from './postgresql/statements.ts'
import { spellValue } from './postgresql/values.ts'
import { boundQueries, queryParams } from './user-queries.ts'

const endsTransaction = ({ words }: Statement) =>
  /^(COMMIT|END|ABORT|ROLLBACK(?!( \w+)? TO )|PREPARE TRANSACTION)\b/.test(words.join(' '))

const changesData = ({ status }: Answer) => !/^(SELECT|SHOW|(INSERT|UPDATE|DELETE|MERGE).* 0$)/.test(status)

const countOf = ({ status, rows }: Answer) => Number(/ (\d+)$/.exec(status)?.[1] ?? rows.length)

/** As in Ansible, no rows are an empty dictionary. */
const resultOf = ({ rows }: Answer) => (rows.length > 0 ? rows : {})

/** Of a name in SQL, only what is in double quotes keeps its case. */
const schemaName = (written: string) =>
  /^".*"$/s.test(written) ? written.slice(1, -1).replaceAll('""', '"') : written.toLowerCase()

export const postgresqlQuery = hostModule({
  name: 'postgresql_query',
  collections: COLLECTIONS,
  summary: 'Run SQL in a PostgreSQL database.',
  notes: [
    CLIENT_NOTE,
    'In check mode the queries run and are rolled back. With `autocommit`, or if one ends the transaction, the task is skipped.',
    'A list among the arguments becomes an array of its items. Ansible puts quotes into each text of it.',
  ],
  params: {
    ...queryParams,
    autocommit: boolean().default(false).describe('Run outside a transaction, as VACUUM must.'),
    search_path: listOf(text()).default([]),
    encoding: text().describe('Makes no difference: the server converts text to and from UTF-8.'),
    login_db: databaseParam(),
    ...loginParams,
    path_to_script: refused('Give query the text of the file, or load it with postgresql_db and state: restore.'),
    as_single_query: refused('A query is always sent whole.', true),
  },

  async act(host, wanted) {
    const bound = boundQueries(wanted, spellValue)
    const queries = bound.map(statementsOf)
    if (host.check && (wanted.autocommit || queries.flat().some(endsTransaction))) {
      return { fields: { changed: false, skipped: true, msg: 'Check mode could not roll these queries back.' } }
    }
    const schemas = wanted.search_path.map((name) => identifier(schemaName(name.trim())))
    const before = scriptOf([
      ...(schemas.length > 0 ? [sql`SET search_path TO ${joined(schemas)}`] : []),
      ...(wanted.autocommit ? [] : [sql`BEGIN`]),
    ])
    const after = scriptOf(wanted.autocommit ? [] : [host.check ? sql`ROLLBACK` : sql`COMMIT`])
    const { script, read } = questioning(queries)
    const answers = read(await runScript(host, wanted, before + script + after))
    const last = answers.at(-1)
    return {
      fields: {
        changed: answers.some(changesData),
        query: bound.at(-1),
        query_list: wanted.query,
        query_result: last ? resultOf(last) : {},
        query_all_results: answers.map(resultOf),
        statusmessage: last?.status,
        rowcount: answers.reduce((sum, answer) => sum + countOf(answer), 0),
        execution_time_ms: answers.map(({ milliseconds }) => milliseconds),
      },
    }
  },
})
