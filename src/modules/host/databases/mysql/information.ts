import { groupBy } from '../../../../core/lists.ts'
import type { Dict, Plain, Value } from '../../../../core/value.ts'
import { integer } from '../../../../python/objects.ts'
import { toText } from '../../../../python/text.ts'
import { maskPiece } from '../../../../secrets/secrets.ts'
import { replicationWords } from './server.ts'

/** A part of what mysql_info gathers. */
export interface Subset {
  readonly query: string
  read(rows: readonly Dict[]): Plain
}

export const textAt = (row: Dict, column: string) => toText(row.get(column) ?? '')

const without = (row: Dict, column: string): Dict => new Map([...row].filter(([name]) => name !== column))

/** Rows in a dictionary by the first of these columns, each in one by the second, and so on. */
function nested(rows: readonly Dict[], [column, ...inner]: readonly string[]): Dict {
  if (column === undefined) return rows.at(-1) ?? new Map()
  const groups = [...groupBy(rows, (row) => textAt(row, column))]
  return new Map(
    groups.map(([key, group]) => [
      key,
      nested(
        group.map((row) => without(row, column)),
        inner,
      ),
    ]),
  )
}

function variables(rows: readonly Dict[]): Dict {
  const typed = (text: string): Value => (/^-?\d+$/.test(text) ? integer(BigInt(text)) : text)
  return new Map(rows.map((row) => [textAt(row, 'Variable_name'), typed(textAt(row, 'Value'))]))
}

/** Masks the hashes of passwords in rows of mysql.user. */
export function maskHashes(rows: readonly Dict[]): readonly Dict[] {
  for (const hash of rows.flatMap((row) => [textAt(row, 'Password'), textAt(row, 'authentication_string')])) {
    // Anything shorter is a word, such as `invalid`.
    if (hash.length >= 16) maskPiece(hash, { kind: 'credential' })
  }
  return rows
}

export interface DatabaseOptions {
  readonly exclude_fields: readonly string[]
  readonly return_empty_dbs: boolean
}

function databases({ exclude_fields: excluded, return_empty_dbs }: DatabaseOptions): Subset {
  const columns = [
    'schema_name AS name',
    !excluded.includes('db_size') && 'COALESCE(SUM(data_length + index_length), 0) AS size',
    !excluded.includes('db_table_count') && 'COUNT(table_name) AS `tables`',
  ]
  return {
    query: `SELECT ${columns.filter(Boolean).join(', ')} FROM information_schema.SCHEMATA
      ${return_empty_dbs ? 'LEFT' : ''} JOIN information_schema.TABLES ON BINARY table_schema = schema_name
      GROUP BY BINARY schema_name, schema_name`,
    read: (rows) => nested(rows, ['name']),
  }
}

/** Those that take one query. */
export function subsetsOf(version: string, options: DatabaseOptions) {
  const { replica, showPrimary, showReplicas } = replicationWords(version)
  const sourceColumns = (row?: Dict) =>
    ['Host', 'Port', 'User'].map((part) => `${row?.has('Source_Host') ? 'Source' : 'Master'}_${part}`)
  return {
    databases: databases(options),
    settings: { query: 'SHOW GLOBAL VARIABLES', read: variables },
    global_status: { query: 'SHOW GLOBAL STATUS', read: variables },
    engines: { query: 'SHOW ENGINES', read: (rows) => nested(rows, ['Engine']) },
    users: { query: 'SELECT * FROM mysql.user', read: (rows) => nested(maskHashes(rows), ['Host', 'User']) },
    master_status: { query: showPrimary, read: (rows) => nested(rows, []) },
    slave_hosts: {
      query: showReplicas,
      read: (rows) => nested(rows, [rows[0]?.has('Server_Id') ? 'Server_Id' : 'Server_id']),
    },
    slave_status: { query: `SHOW ${replica} STATUS`, read: (rows) => nested(rows, sourceColumns(rows[0])) },
  } satisfies Record<string, Subset>
}
