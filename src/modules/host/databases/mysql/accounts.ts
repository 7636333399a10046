import { createHash } from 'node:crypto'
import type { Host } from '../../../sdk/host.ts'
import { Sql } from '../sql.ts'
import { OPTION_COLUMNS, type Options } from './account-options.ts'
import { type Login, query } from './client.ts'
import { type Privileges, parseGrants } from './privileges.ts'
import { sql } from './sql.ts'

export interface Account extends Options {
  readonly host: string
  readonly plugin: string
  /** What the plugin has stored: for a password, its hash. */
  readonly credential: string
  readonly privileges: Privileges
}

export interface Accounts {
  readonly version: string
  /** Those with the user's name, at any host. */
  readonly accounts: readonly Account[]
}

export const NATIVE = 'mysql_native_password'

export function nativeHash(password: string): string {
  const sha1 = (data: string | Buffer) => createHash('sha1').update(data).digest()
  return password && `*${sha1(sha1(password)).toString('hex').toUpperCase()}`
}

export const accountOf = (name: string, host: string): Sql => sql`${name}@${host}`

export const isLocked = (statement: string) => /^CREATE USER .* ACCOUNT LOCK\b[^']*$/s.test(statement)

const NO_SUCH_GRANT = /^ERROR 1141/m

/** The privileges are read for the account at `only`, or without that for every one. */
export async function readAccounts(
  host: Host,
  login: Login & { readonly locked?: boolean | undefined },
  name: string,
  only: string | undefined,
): Promise<Accounts> {
  const show = (at: string) => [
    sql`SHOW GRANTS FOR ${accountOf(name, at)}`,
    // Old servers have neither locks nor this statement.
    login.locked !== undefined && sql`SHOW CREATE USER ${accountOf(name, at)}`,
  ]
  // MariaDB alone runs a comment that starts with M!, and MySQL has no Password column.
  const columns = sql`Host, plugin, COALESCE(/*M! NULLIF(Password, ''), */ authentication_string, '')`
  const options = new Sql(OPTION_COLUMNS.join(', ').replace(/, max_statement_time/, ' /*M!100101 $& */'))
  const statements = [sql`SELECT VERSION()`, sql`SELECT ${columns}, ${options} FROM mysql.user WHERE User = ${name}`]
  const [[version = ''] = [], ...rows] = await query(
    host,
    login,
    [...statements, ...(only === undefined ? [] : show(only))],
    NO_SUCH_GRANT,
  )
  const described = rows
    .filter((row) => row.length > 1)
    .map(async ([at = '', plugin, credential = '', ...values]) => {
      const answer = only === undefined ? await query(host, login, show(at)) : rows
      const shown = answer.filter((row) => row.length === 1).flat()
      return {
        host: at,
        plugin: plugin || NATIVE,
        credential,
        privileges: parseGrants(shown),
        columns: new Map(OPTION_COLUMNS.map((column, index) => [column, values[index] ?? ''])),
        locked: shown.some(isLocked),
      }
    })
  return { version, accounts: await Promise.all(described) }
}
