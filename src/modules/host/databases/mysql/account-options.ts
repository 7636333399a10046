import { asNumber, type Dict } from '../../../../core/value.ts'
import { toText } from '../../../../python/text.ts'
import { type Arguments, boolean, dictionary } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import type { Sql } from '../sql.ts'
import { joined, keyword, sql } from './sql.ts'

/** Each limit's column in mysql.user. Only MariaDB has the last. */
export const LIMITS = new Map(
  Object.entries({
    MAX_QUERIES_PER_HOUR: 'max_questions',
    MAX_UPDATES_PER_HOUR: 'max_updates',
    MAX_CONNECTIONS_PER_HOUR: 'max_connections',
    MAX_USER_CONNECTIONS: 'max_user_connections',
    MAX_STATEMENT_TIME: 'max_statement_time',
  }),
)

const TLS_DETAILS = new Map(Object.entries({ CIPHER: 'ssl_cipher', ISSUER: 'x509_issuer', SUBJECT: 'x509_subject' }))

/** The columns of mysql.user that hold an account's options. */
export const OPTION_COLUMNS = ['ssl_type', ...TLS_DETAILS.values(), ...LIMITS.values()]

/** SSL or X509 with empty text, or details of the certificate with their values. Empty if TLS is not required. */
type Requirements = ReadonlyMap<string, string>

function entriesOf(given: Dict, known: readonly string[], parameter: string) {
  return [...given].map(([key, value]) => {
    const name = toText(key).toUpperCase()
    if (known.includes(name)) return [name, value] as const
    throw new ParameterError(parameter, `unknown key in ${parameter}: ${name}`, `The keys are ${known.join(', ')}.`)
  })
}

/** Of several requirements, the strictest includes the others. */
function parseRequirements(given: Dict, parameter: string): Requirements {
  const values = new Map(entriesOf(given, ['SSL', 'X509', ...TLS_DETAILS.keys()], parameter))
  const details = [...TLS_DETAILS.keys()].filter((name) => values.get(name))
  if (details.length > 0) return new Map(details.map((name) => [name, toText(values.get(name) ?? '')]))
  return new Map(values.size === 0 ? [] : [[values.has('X509') ? 'X509' : 'SSL', '']])
}

function parseLimits(given: Dict, parameter: string) {
  return entriesOf(given, [...LIMITS.keys()], parameter).map(([name, value]) => {
    const limit = asNumber(value)
    if (limit === undefined) throw new ParameterError(parameter, `${name} must be a number, not ${toText(value)}`)
    return { name, limit }
  })
}

export const optionParams = {
  tls_requires: dictionary()
    .map(parseRequirements)
    .describe('`SSL`, `X509`, or any of `SUBJECT`, `ISSUER` and `CIPHER` with a value. Empty, it requires nothing.'),
  resource_limits: dictionary().map(parseLimits).describe('Such as `MAX_USER_CONNECTIONS: 10`. Other limits stay.'),
  locked: boolean(),
}

export function requirementsOf(column: (name: string) => string): Requirements {
  const type = column('ssl_type')
  if (type !== 'SPECIFIED') return new Map(type === '' ? [] : [[type === 'ANY' ? 'SSL' : type, '']])
  return new Map([...TLS_DETAILS].flatMap(([name, each]) => (column(each) ? [[name, column(each)] as const] : [])))
}

/** What an account has. A new one has none of it. */
export interface Options {
  readonly columns?: ReadonlyMap<string, string>
  readonly locked?: boolean
}

/** The clauses of CREATE USER or ALTER USER for the options that differ. Empty if none does. */
export function optionClauses(wanted: Arguments<typeof optionParams>, found: Options) {
  const column = (name = '') => found.columns?.get(name) ?? ''
  const requirement = (requirements: Requirements): Sql => {
    const parts = [...requirements].map(([name, value]) => sql`${keyword(name)} ${value || undefined}`)
    return sql`REQUIRE ${parts.length > 0 ? joined(parts, ' AND ') : sql`NONE`}`
  }
  const tls = wanted.tls_requires && requirement(wanted.tls_requires)
  const limits = (wanted.resource_limits ?? [])
    .filter(({ name, limit }) => limit !== Number(column(LIMITS.get(name))))
    .map(({ name, limit }) => sql`${keyword(name)} ${limit}`)
  const { locked = found.locked } = wanted
  const clauses = [
    tls?.text !== requirement(requirementsOf(column)).text && tls,
    limits.length > 0 && sql`WITH ${joined(limits, ' ')}`,
    Boolean(locked) !== Boolean(found.locked) && (locked ? sql`ACCOUNT LOCK` : sql`ACCOUNT UNLOCK`),
  ]
  return joined(clauses, ' ')
}
