import { createHash } from 'node:crypto'
import type { Host } from '../../../sdk/host.ts'
import { type Login, query } from './client.ts'
import { type Privileges, parseGrants } from './privileges.ts'
import { type Sql, sql } from './sql.ts'

export interface Account {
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

const NO_SUCH_GRANT = /^ERROR 1141/m

/** The privileges are read for the account at `only`, or without that for every one. */
export async function readAccounts(
  host: Host,
  login: Login,
  name: string,
  only: string | undefined,
): Promise<Accounts> {
  const showGrants = (at: string) => sql`SHOW GRANTS FOR ${accountOf(name, at)}`
  // MariaDB alone runs a comment that starts with M!, and MySQL has no Password column.
  const columns = sql`Host, plugin, COALESCE(/*M! NULLIF(Password, ''), */ authentication_string, '')`
  const statements = [sql`SELECT VERSION()`, sql`SELECT ${columns} FROM mysql.user WHERE User = ${name}`]
  const [[version = ''] = [], ...rows] = await query(
    host,
    login,
    [...statements, only !== undefined && showGrants(only)],
    NO_SUCH_GRANT,
  )
  const grantsIn = (answer: string[][]) => parseGrants(answer.filter((row) => row.length === 1).flat())
  const described = rows
    .filter((row) => row.length > 1)
    .map(async ([at = '', plugin, credential = '']) => {
      const privileges = grantsIn(only === undefined ? await query(host, login, [showGrants(at)]) : rows)
      return { host: at, plugin: plugin || NATIVE, credential, privileges }
    })
  return { version, accounts: await Promise.all(described) }
}
