import { TaskFailure } from '../../../core/errors.ts'
import { splitAtCommas } from '../../../core/lists.ts'
import { applyChanges, type Change, type Decision, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, dictionary, integer, listOf, oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import {
  asJson,
  CLIENT_NOTE,
  COLLECTIONS,
  databaseParam,
  decisionTo,
  jsonRows,
  loginParams,
  optionalText,
  runScript,
} from './postgresql/client.ts'
import { isHash, isStored } from './postgresql/passwords.ts'
import { settingChanges } from './postgresql/role-settings.ts'
import { checkName, commentChange, identifier, sql, words } from './postgresql/sql.ts'
import { dueGrants } from './postgresql/user-grants.ts'
import { Sql } from './sql.ts'

/** Each flag's column in pg_roles. */
const FLAGS = new Map(
  Object.entries({
    SUPERUSER: 'rolsuper',
    CREATEROLE: 'rolcreaterole',
    CREATEDB: 'rolcreatedb',
    INHERIT: 'rolinherit',
    LOGIN: 'rolcanlogin',
    REPLICATION: 'rolreplication',
    BYPASSRLS: 'rolbypassrls',
  }),
)

function parseFlags(list: string, name: string) {
  return [...new Set(splitAtCommas(list.toUpperCase()))].map((flag) => {
    const column = FLAGS.get(flag.replace(/^NO/, ''))
    if (column) return { column, on: !flag.startsWith('NO'), word: new Sql(flag) }
    const hint = `The flags are ${[...FLAGS.keys()].join(', ')}, each with or without NO before it.`
    throw new ParameterError(name, `invalid ${name}: ${flag}`, hint)
  })
}

const params = {
  name: text().required().aliases('user'),
  state: oneOf('present', 'absent').default('present'),
  password: text().secret().describe('A password, or its MD5 or SCRAM hash. Empty text removes the password.'),
  encrypted: boolean()
    .default(true)
    .describe('PostgreSQL stores only hashes, so false fails unless `password` is one.'),
  no_password_changes: boolean().default(false).describe('Set the password of a new role only.'),
  role_attr_flags: text().map(parseFlags).describe('Such as `CREATEDB,NOLOGIN`. Other flags stay as they are.'),
  expires: optionalText().describe('When the password ends: a timestamp, or `infinity`.'),
  conn_limit: integer(),
  comment: text().describe('Empty text removes the comment.'),
  configuration: dictionary().describe("Settings for the role's sessions."),
  reset_unspecified_configuration: boolean().default(false),
  quote_configuration_values: boolean()
    .default(true)
    .describe('If false, a value is a list as SQL writes it, which `search_path` needs.'),
  fail_on_user: boolean().default(true).aliases('fail_on_role').describe('Fail if the role cannot be removed.'),
  login_db: databaseParam(),
  ...loginParams,
  priv: optionalText().describe('The old way to grant, on `db` and its tables: `CONNECT/products:SELECT,INSERT`.'),
  groups: listOf(text()).default([]).describe('The old way to make it a member of these roles.'),
}
type Wanted = Arguments<typeof params>

interface Role {
  readonly catalog: Readonly<Record<string, unknown>>
  readonly settings: readonly string[] | null
  readonly comment: string | null
  readonly has_end: boolean
  readonly encryption: string
  /** Absent if the login may not read it. */
  readonly password?: string | null
}

function needsPassword({ name, password, no_password_changes }: Wanted, found: Role | undefined): boolean {
  if (password === undefined) return false
  if (!found) return password !== ''
  if (no_password_changes) return false
  return found.password === undefined || !isStored(password, name, found.password, found.encryption)
}

/** `password` stands in the place of the password, if one is to be set. */
function statementsFor(wanted: Wanted, found: Role | undefined, password: Sql | undefined): Sql[] {
  const { role_attr_flags: flags = [], expires, conn_limit } = wanted
  const role = identifier(wanted.name)
  const options = words(
    password && sql`PASSWORD ${password}`,
    ...flags.filter(({ column, on }) => found?.catalog[column] !== on).map(({ word }) => word),
    expires !== undefined && !found?.has_end && sql`VALID UNTIL ${expires}`,
    conn_limit !== undefined && conn_limit !== found?.catalog.rolconnlimit && sql`CONNECTION LIMIT ${conn_limit}`,
  )
  const alteration = options.text === '' ? [] : [sql`ALTER USER ${role} ${options}`]
  return [
    ...(found ? alteration : [sql`CREATE USER ${role} ${options}`]),
    ...commentChange(sql`ROLE ${role}`, wanted.comment, found?.comment),
    ...settingChanges(role, wanted, found?.settings ?? []),
  ]
}

function ensure(wanted: Wanted, found: Role | undefined, grants: readonly Sql[]): Decision {
  const { name: user, password = '', encrypted } = wanted
  const using = (value?: Sql) => [...statementsFor(wanted, found, value), ...grants]
  if (!needsPassword(wanted, found)) return decisionTo(wanted, using(), { user })
  if (password === '') return decisionTo(wanted, using(sql`NULL`), { user })
  if (!encrypted && !isHash(password)) {
    throw new ParameterError('encrypted', 'PostgreSQL cannot store a password unencrypted', 'Leave encrypted out.')
  }
  return decisionTo(wanted, using(sql`${password}`), { user }, using(sql`'********'`))
}

function removal(wanted: Wanted, revocations: readonly Sql[]): Decision {
  const drop = sql`DROP USER ${identifier(wanted.name)}`
  const decision = decisionTo(wanted, [...revocations, drop], { user: wanted.name, user_removed: true })
  const attempt: Change = (host) =>
    applyChanges(host, decision.changes).catch((error) => {
      if (!(error instanceof TaskFailure)) throw error
      const kept = { changed: false, user_removed: false }
      if (wanted.fail_on_user) throw new TaskFailure(error.message, { ...error.fields, ...kept }, error)
      host.warn(`the role ${wanted.name} was not removed: ${error.message}`)
      return kept
    })
  return { ...decision, changes: [attempt] }
}

export const postgresqlUser = hostModule({
  name: 'postgresql_user',
  collections: COLLECTIONS,
  summary: 'Add, change or remove a PostgreSQL role.',
  notes: [
    CLIENT_NOTE,
    "A password is compared with its stored hash. One that is stored as MD5 is hashed again, once, if the server's `password_encryption` is SCRAM.",
    'A login that may not read `pg_authid`, as on Amazon RDS, sets the password in each run, unless `no_password_changes` is set.',
  ],
  params,

  async observe(host, wanted) {
    const { name, expires = 'infinity' } = wanted
    checkName(name)
    const read = (more?: Sql) =>
      asJson(sql`SELECT to_jsonb(r) AS catalog, rolconfig AS settings, shobj_description(oid, 'pg_authid') AS comment,
        rolvaliduntil IS NOT DISTINCT FROM ${expires}::timestamptz AS has_end,
        current_setting('password_encryption') AS encryption ${more}
      FROM pg_roles r WHERE rolname::text = ${name}`).text
    // Even to name pg_authid is an error for a login that may not read it, so the server picks the query.
    const withPassword = read(sql`, (SELECT rolpassword FROM pg_authid WHERE oid = r.oid) AS password`)
    const pick = sql`SELECT CASE WHEN has_table_privilege('pg_authid', 'SELECT') THEN ${withPassword} ELSE ${read()} END`
    const [found] = jsonRows<Role>(await runScript(host, wanted, `${pick.text} \\gexec\n`))
    return { found, grants: await dueGrants(host, wanted, found !== undefined) }
  },

  decide(wanted, { found, grants }) {
    if (wanted.state === 'present') return ensure(wanted, found, grants)
    return found ? removal(wanted, grants) : decisionTo(wanted, [], { user: wanted.name })
  },
})
