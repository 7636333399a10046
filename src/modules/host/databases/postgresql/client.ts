import type { Completed } from '../../../../connection/connection.ts'
import { hostPath, lines, type Script, sh } from '../../../../connection/script.ts'
import { TaskFailure } from '../../../../core/errors.ts'
import type { Dict, Fields } from '../../../../core/value.ts'
import { toText } from '../../../../python/text.ts'
import { keepSecret } from '../../../../secrets/secrets.ts'
import type { Host } from '../../../sdk/host.ts'
import type { Change, Decision } from '../../../sdk/host-module.ts'
import { type Arguments, boolean, dictionary, integer, oneOf, path, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { rowsOf } from '../../shared/program-output.ts'
import { has, PLAIN_LANGUAGE } from '../../shared/survey.ts'
import type { Sql } from '../sql.ts'
import { identifier, sql } from './sql.ts'

export const COLLECTIONS = ['community.postgresql', 'community.general']

export const CLIENT_NOTE = "It uses the host's `psql`, and no Python driver. It is tested against PostgreSQL 15."

/** Text for which roles pass an empty value when they mean none. */
export const optionalText = () => text().unsetIfEmpty()

function connectParams(given: Dict, name: string): Record<string, string> {
  const entries = [...given].map(([key, value]) => [toText(key), toText(value)] as const)
  for (const [key, value] of entries) {
    if (key.endsWith('password')) keepSecret(value)
    if (key === 'sslpassword') {
      const hint = 'Put it in a connection service file on the host, and name the service here.'
      throw new ParameterError(name, `${name}.sslpassword would be on psql's command line`, hint)
    }
    if (!/^\w+$/.test(key)) throw new ParameterError(name, `${JSON.stringify(key)} is not a parameter of libpq`)
  }
  return Object.fromEntries(entries)
}

export const loginParams = {
  login_user: text().default('postgres').aliases('login'),
  login_password: optionalText().secret(),
  login_host: optionalText().aliases('host'),
  login_port: integer().default(5432).aliases('port'),
  login_unix_socket: optionalText()
    .aliases('unix_socket')
    .describe("The socket's folder. It is used unless `login_host` names another machine than localhost."),
  session_role: optionalText().describe('A role to switch to after logging in.'),
  ssl_mode: oneOf('allow', 'disable', 'prefer', 'require', 'verify-ca', 'verify-full').default('prefer'),
  ca_cert: path().aliases('ssl_rootcert'),
  ssl_cert: path(),
  ssl_key: path(),
  connect_params: dictionary().map(connectParams).describe("More of libpq's parameters, which win over the others."),
  trust_input: boolean().describe('Makes no difference: names and values are always quoted.'),
}

export const databaseParam = () => optionalText().aliases('db', 'database').describe('The database to connect to.')

export type Login = Arguments<typeof loginParams> & { readonly login_db?: string | undefined }

/** The `--dbname` option of PostgreSQL's programs. It says all of where and how to log in, but for the password. */
export function connectionOption(login: Login): string {
  const { login_host: address, login_unix_socket: socket } = login
  const { password: _password, ...more } = login.connect_params ?? {}
  const settings = {
    dbname: login.login_db,
    host: address === undefined || address === 'localhost' ? (socket ?? address) : address,
    port: String(login.login_port),
    user: login.login_user,
    sslmode: login.ssl_mode,
    ...more,
  }
  const pairs = Object.entries(settings).flatMap(([key, value]) =>
    value ? [`${key}='${value.replace(/['\\]/g, '\\$&')}'`] : [],
  )
  return `--dbname=${pairs.join(' ')}`
}

// PostgreSQL's own packages for Red Hat keep their programs off the PATH. The newest comes first.
const FIND_PROGRAMS = sh`if ! ${has('psql')}; then for folder in /usr/pgsql-*/bin; do PATH=$folder:$PATH; done; fi
${has('psql')} || { echo 'psql is not on this host. Install the PostgreSQL client in an earlier task.' >&2; exit 1; }`

/** Runs a script that calls PostgreSQL's programs, and fails if it does. */
export async function withPrograms(host: Host, login: Login, script: Script, stdin?: string): Promise<Completed> {
  const password = login.connect_params?.password ?? login.login_password
  const environment = new Map(password ? [['PGPASSWORD', password]] : [])
  const setUp = lines([
    PLAIN_LANGUAGE,
    FIND_PROGRAMS,
    !!login.ca_cert && sh`PGSSLROOTCERT=${hostPath(login.ca_cert)}; export PGSSLROOTCERT`,
    !!login.ssl_cert && sh`PGSSLCERT=${hostPath(login.ssl_cert)}; export PGSSLCERT`,
    !!login.ssl_key && sh`PGSSLKEY=${hostPath(login.ssl_key)}; export PGSSLKEY`,
  ])
  const completed = await host.run(lines([setUp, script]), { stdin, environment })
  if (completed.status !== 0) throw clientFailure(completed)
  return completed
}

/** What the programs said, less their note that the user of `become` cannot enter the login's home. */
export const complaintsOf = ({ stderr }: Completed): string =>
  stderr.toString().replace(/^could not (change|identify current) directory.*\n/gm, '')

/** Only the last error itself: psql also repeats a piece of the statement, which may hold a secret. */
function clientFailure(completed: Completed): TaskFailure {
  const said = complaintsOf(completed).replace(/^LINE \d+: .*\n.*\^\n/gm, '')
  const fields = { rc: completed.status }
  const [, refusal] =
    /^(?:psql|pg_\w+): (?:error: )?((?:connection to|could not (?:connect|translate)).*)/ms.exec(said) ?? []
  if (refusal === undefined)
    return new TaskFailure((said.split(/^(?:psql:\S+ )?ERROR: +/m).at(-1) ?? '').trim(), fields)
  const hint = refusal.includes('Peer authentication failed')
    ? 'Over a socket, the task must run as the user that it logs in as. Add become: true and become_user: postgres.'
    : 'Check that the server runs, and login_host, login_port, login_user, login_password and the database.'
  return new TaskFailure(`unable to connect to database: ${refusal.trim()}`, fields, { hint })
}

export const roleSwitch = ({ session_role: role }: Login): Sql[] => (role ? [sql`SET ROLE ${identifier(role)}`] : [])

/** Gives psql a script, which ends at its first error. */
export async function runScript(host: Host, login: Login, script: string): Promise<string> {
  const flags = ['--no-psqlrc', '--no-password', '--quiet', '--no-align', '--tuples-only', '--set=ON_ERROR_STOP=1']
  const psql = sh`PGCLIENTENCODING=UTF8 psql ${flags} ${connectionOption(login)}`
  const completed = await withPrograms(host, login, psql, scriptOf(roleSwitch(login)) + script)
  for (const [, warning] of complaintsOf(completed).matchAll(/^WARNING: +(.*)/gm)) host.warn(`PostgreSQL: ${warning}`)
  return completed.stdout.toString()
}

export const scriptOf = (statements: readonly Sql[]): string => statements.map(({ text }) => `${text};\n`).join('')

/** A query that prints each of its rows as a line of JSON. */
export const asJson = (query: Sql): Sql => sql`SELECT to_jsonb(found) FROM (${query}) AS found`

export const jsonRows = <Row>(output: string): Row[] => rowsOf(output).map((row) => JSON.parse(row))

export async function select<Row>(host: Host, login: Login, query: Sql): Promise<Row[]> {
  return jsonRows(await runScript(host, login, scriptOf([asJson(query)])))
}

const NOT_IN_A_TRANSACTION = /^((CREATE|DROP) DATABASE|ALTER SYSTEM|ALTER DATABASE "(?:[^"]|"")*" SET TABLESPACE)/

/** One change for all the statements, or none if there are none. It is all or nothing wherever PostgreSQL allows. */
export function execute(login: Login, statements: readonly Sql[], returned?: Fields): Change[] {
  const apart = statements.some(({ text }) => NOT_IN_A_TRANSACTION.test(text))
  const change: Change = async (host) => {
    await runScript(host, login, scriptOf(apart ? statements : [sql`BEGIN`, ...statements, sql`COMMIT`]))
    return returned
  }
  return statements.length > 0 ? [change] : []
}

/** Runs the statements, and lists them as `queries` and under `--diff`. */
export function decisionTo(login: Login, statements: readonly Sql[], fields: Fields, shown = statements): Decision {
  const queries = shown.map(({ text }) => text)
  return {
    changes: execute(login, statements),
    fields: { ...fields, queries },
    differences: queries.map((note) => ({ note })),
  }
}
