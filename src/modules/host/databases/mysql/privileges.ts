import type { Value } from '../../../../core/value.ts'
import { toText } from '../../../../python/text.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { Sql } from '../sql.ts'
import { identifier, joined, keyword, sql } from './sql.ts'

/** From an object to its privileges, each quoted as SQL, in one spelling and for at most one column. */
export type Privileges = ReadonlyMap<string, ReadonlySet<string>>

const [ALL, GRANT_OPTION] = ['ALL PRIVILEGES', 'GRANT OPTION']

// MariaDB 10.5 shows two privileges under new names, and still takes the old ones.
const SYNONYMS = new Map([
  ['ALL', ALL],
  ['GRANT', GRANT_OPTION],
  ['BINLOG MONITOR', 'REPLICATION CLIENT'],
  ['REPLICATION REPLICA', 'REPLICATION SLAVE'],
])

const QUOTED = '`(?:[^`]|``)*`'
const unquote = (name: string) => (/^`.*`$/s.test(name) ? name.slice(1, -1).replaceAll('``', '`') : name)

function objectOf(text: string): string | undefined {
  const [, kind, database = '', table] =
    new RegExp(`^(?:(FUNCTION|PROCEDURE) )?(${QUOTED}|.+)\\.(${QUOTED}|[^.]+)$`, 'i').exec(text.trim()) ?? []
  if (table === undefined) return undefined
  const spelt = (name: string) => (name === '*' ? name : identifier(unquote(name)).text)
  return `${kind ? `${kind.toUpperCase()} ` : ''}${spelt(database)}.${spelt(table)}`
}

function privilegesIn(list: string): string[] {
  return [...list.matchAll(/([^,(]+)(?:\(([^)]*)\))?/g)].flatMap(([, written = '', columns]) => {
    const name = written.trim().toUpperCase()
    if (name === '' || name === 'USAGE') return []
    const { text } = keyword(SYNONYMS.get(name) ?? name)
    return columns?.split(',').map((column) => `${text} (${identifier(unquote(column.trim())).text})`) ?? text
  })
}

function collect(entries: readonly (readonly [string, readonly string[]])[]): Privileges {
  const privileges = new Map<string, Set<string>>()
  for (const [object, names] of entries) privileges.set(object, new Set([...(privileges.get(object) ?? []), ...names]))
  return privileges
}

/** Reads `db.*:SELECT,INSERT/other.t:ALL`, or the same as a dictionary. */
export function parsePrivileges(value: Value, parameter: string): Privileges {
  const parts = value instanceof Map ? [...value].map((pair) => pair.map(toText).join(':')) : toText(value).split('/')
  const entry = (part: string) => {
    const colon = part.lastIndexOf(':')
    const object = objectOf(part.slice(0, Math.max(colon, 0)))
    if (object !== undefined) return [object, privilegesIn(part.slice(colon + 1))] as const
    throw new ParameterError(parameter, `invalid privileges string: ${part}`, 'Write db.table:PRIVILEGE,PRIVILEGE.')
  }
  return collect(parts.filter((part) => part.trim()).map(entry))
}

/** Reads the rows of SHOW GRANTS. Roles and PROXY are not privileges on an object, and are left out. */
export function parseGrants(rows: readonly string[]): Privileges {
  const pattern = new RegExp(`^GRANT ((?:${QUOTED}|[^\`])+?) ON ((?:${QUOTED}|[^\`@])+?) TO (.*)`, 's')
  return collect(
    rows.flatMap((row) => {
      const [, list = '', written = '', rest = ''] = pattern.exec(row) ?? []
      const object = objectOf(written)
      const mayGrant = /\sWITH GRANT OPTION/.test(rest) ? [GRANT_OPTION] : []
      return object === undefined ? [] : [[object, [...privilegesIn(list), ...mayGrant]] as const]
    }),
  )
}

/** As `parsePrivileges` reads them. */
export function formatPrivileges(privileges: Privileges): string {
  const short = new Map([
    [ALL, 'ALL'],
    [GRANT_OPTION, 'GRANT'],
  ])
  const entries = [...privileges]
    .filter(([, names]) => names.size > 0)
    .map(([object, names]) => `${object}:${[...names].map((name) => short.get(name) ?? name)}`)
  return entries.join('/').replace(/`(\w+)`/g, '$1') || '*.*:USAGE'
}

/** The same privileges, with the names of their columns in capitals. */
export const inCapitals = (privileges: Privileges): Privileges =>
  new Map([...privileges].map(([object, names]) => [object, new Set([...names].map((name) => name.toUpperCase()))]))

export type Intent = 'replace' | 'append' | 'subtract'

function toRevoke(have: ReadonlySet<string>, want: ReadonlySet<string>, intent: Intent): string[] {
  const covered = (name: string) => want.has(name) || (want.has(ALL) && name !== GRANT_OPTION)
  return intent === 'append' ? [] : [...have].filter((name) => covered(name) === (intent === 'subtract'))
}

/** The statements that take an account from the privileges it has to those it should have. */
export function privilegeChanges(account: Sql, found: Privileges, wanted: Privileges, intent: Intent): Sql[] {
  return [...new Set([...found.keys(), ...wanted.keys()])].flatMap((object) => {
    const [have = new Set<string>(), want = new Set<string>()] = [found.get(object), wanted.get(object)]
    const revoked = toRevoke(have, want, intent)
    const held = (name: string) => have.has(name) || (have.has(ALL) && name !== GRANT_OPTION)
    // Revoking a privilege also takes it from each column, so after that all that is wanted is granted again.
    const granted = intent === 'subtract' ? [] : [...want].filter((name) => revoked.length > 0 || !held(name))
    // ALL PRIVILEGES cannot stand in a list.
    const lists = (names: string[]) =>
      [names.filter((name) => name === ALL), names.filter((name) => name !== ALL)]
        .filter((list) => list.length > 0)
        .map((list) => joined(list.map((name) => new Sql(name))))
    return [
      ...lists(revoked).map((list) => sql`REVOKE ${list} ON ${new Sql(object)} FROM ${account}`),
      ...lists(granted).map((list) => sql`GRANT ${list} ON ${new Sql(object)} TO ${account}`),
    ]
  })
}
