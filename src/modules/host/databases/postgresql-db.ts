import { MusterError } from '../../../core/errors.ts'
import { type Decision, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, integer, oneOf, path, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { CLIENT_NOTE, COLLECTIONS, execute, loginParams, optionalText, select } from './postgresql/client.ts'
import { dump, restore } from './postgresql/dumps.ts'
import { checkName, commentChange, identifier, sql, words } from './postgresql/sql.ts'
import type { Sql } from './sql.ts'

const params = {
  name: text().required().aliases('db'),
  state: oneOf('present', 'absent', 'dump', 'restore', 'rename').default('present'),
  owner: optionalText(),
  template: optionalText().describe('What a new database is a copy of.'),
  encoding: optionalText(),
  lc_collate: optionalText(),
  lc_ctype: optionalText(),
  icu_locale: optionalText(),
  locale_provider: optionalText(),
  tablespace: optionalText(),
  conn_limit: integer().unsetIfEmpty(),
  comment: text().describe('Empty text removes the comment.'),
  force: boolean().default(false).describe('End the sessions on a database that is to be dropped.'),
  target: path().describe(
    'The dump on the host: an archive if it ends in .tar, .pgc or .dir, or else SQL, which may end in .gz, .bz2, .xz or .zst. For `rename`, the new name.',
  ),
  target_opts: text().default('').describe('More arguments for pg_dump, pg_restore or psql.'),
  dump_extra_args: text().default(''),
  maintenance_db: text().default('postgres').describe('The database to connect to.'),
  ...loginParams,
}
type Wanted = Arguments<typeof params>

interface Database {
  readonly name: string
  readonly owner: string
  readonly tablespace: string
  readonly comment: string | null
  readonly encoding: string
  readonly has_encoding: boolean
  readonly server: number
  /** Its row of pg_database, whose columns depend on the server's version. */
  readonly catalog: Readonly<Record<string, string | number | null | undefined>>
}

const maintenanceLogin = (wanted: Wanted) => ({ ...wanted, login_db: wanted.maintenance_db })

function creation(wanted: Wanted): Sql[] {
  const database = sql`DATABASE ${identifier(wanted.name)}`
  const named = (setting: Sql, name?: string) => name !== undefined && sql`${setting} ${identifier(name)}`
  const valued = (setting: Sql, value?: string | number) => value !== undefined && sql`${setting} ${value}`
  const settings = words(
    named(sql`OWNER`, wanted.owner),
    named(sql`TEMPLATE`, wanted.template),
    valued(sql`ENCODING`, wanted.encoding),
    valued(sql`LC_COLLATE`, wanted.lc_collate),
    valued(sql`LC_CTYPE`, wanted.lc_ctype),
    valued(sql`ICU_LOCALE`, wanted.icu_locale),
    valued(sql`LOCALE_PROVIDER`, wanted.locale_provider),
    named(sql`TABLESPACE`, wanted.tablespace),
    valued(sql`CONNECTION LIMIT`, wanted.conn_limit),
  )
  return [sql`CREATE ${database} ${settings}`, ...commentChange(database, wanted.comment, '')]
}

const PROVIDERS = new Map(Object.entries({ c: 'libc', i: 'icu', b: 'builtin' }))

/** en_US.UTF-8 and en_US.utf8 are one locale, and so are en_US and en-US. */
const plainLocale = (locale: string) => locale.toLowerCase().replace(/[-_]/g, '')

function refuseWhatIsFixed(wanted: Wanted, { name, encoding, has_encoding, catalog }: Database): void {
  const fixed = [
    ['encoding', encoding],
    ['lc_collate', catalog.datcollate],
    ['lc_ctype', catalog.datctype],
    ['icu_locale', catalog.datlocale ?? catalog.daticulocale ?? 'none'],
    ['locale_provider', PROVIDERS.get(String(catalog.datlocprovider ?? 'c'))],
  ] as const
  for (const [parameter, found] of fixed) {
    const value = wanted[parameter]
    if (value === undefined) continue
    if (parameter === 'encoding' ? has_encoding : plainLocale(value) === plainLocale(String(found))) continue
    throw new ParameterError(
      parameter,
      `the database ${name} has ${parameter} ${found}, and changing that is not supported by PostgreSQL`,
      `Give ${found} here, or dump the database and restore it into a new one. It was left as it is.`,
    )
  }
}

function alteration(wanted: Wanted, found: Database): Sql[] {
  refuseWhatIsFixed(wanted, found)
  const { owner = found.owner, tablespace = found.tablespace, conn_limit } = wanted
  const database = sql`DATABASE ${identifier(found.name)}`
  const settings = [
    // First, as the one that cannot be undone with the others.
    tablespace !== found.tablespace && sql`SET TABLESPACE ${identifier(tablespace)}`,
    owner !== found.owner && sql`OWNER TO ${identifier(owner)}`,
    conn_limit !== undefined && conn_limit !== found.catalog.datconnlimit && sql`CONNECTION LIMIT ${conn_limit}`,
  ]
  return [
    ...settings.flatMap((setting) => (setting ? [sql`ALTER ${database} ${setting}`] : [])),
    ...commentChange(database, wanted.comment, found.comment),
  ]
}

const FIRST_WITH_FORCE = 130_000

function removal({ force }: Wanted, { name, server }: Database): Sql[] {
  const drop = sql`DROP DATABASE ${identifier(name)}`
  if (!force) return [drop]
  if (server >= FIRST_WITH_FORCE) return [sql`${drop} WITH (FORCE)`]
  return [sql`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = ${name}`, drop]
}

function renaming(name: string, target: string, databases: readonly Database[]): Sql[] {
  const [hasOld, hasNew] = [name, target].map((each) => databases.some((database) => database.name === each))
  if (!hasOld && !hasNew) throw new MusterError(`the database ${name} does not exist, and neither does ${target}`)
  if (!hasOld || name === target) return []
  if (hasNew) throw new ParameterError('target', `${name} cannot be renamed: the database ${target} already exists`)
  return [sql`ALTER DATABASE ${identifier(name)} RENAME TO ${identifier(target)}`]
}

function targetOf({ state, target }: Wanted): string {
  if (!target) throw new ParameterError('target', `with state=${state} the following is required: target`)
  return target
}

function statementsFor(wanted: Wanted, databases: readonly Database[]): Sql[] {
  if (wanted.state === 'rename') return renaming(wanted.name, targetOf(wanted), databases)
  const found = databases.find(({ name }) => name === wanted.name)
  if (wanted.state === 'absent') return found ? removal(wanted, found) : []
  return found ? alteration(wanted, found) : creation(wanted)
}

export const postgresqlDb = hostModule({
  name: 'postgresql_db',
  collections: COLLECTIONS,
  summary: 'Create, change, drop, dump or restore a PostgreSQL database.',
  notes: [
    CLIENT_NOTE,
    "A database's encoding and locale cannot be changed. A task that asks for others fails, and the database stays.",
    'A restore of SQL goes on after a statement that fails, as in Ansible, and then warns.',
  ],
  params,

  async observe(host, wanted) {
    checkName(wanted.name)
    if (wanted.state === 'dump' || wanted.state === 'restore') return []
    return select<Database>(
      host,
      maintenanceLogin(wanted),
      sql`SELECT datname AS name, pg_get_userbyid(datdba) AS owner, spcname AS tablespace, to_jsonb(d) AS catalog,
        shobj_description(d.oid, 'pg_database') AS comment, pg_encoding_to_char(encoding) AS encoding,
        encoding = pg_char_to_encoding(${wanted.encoding ?? ''}) AS has_encoding,
        current_setting('server_version_num')::int AS server
      FROM pg_database d JOIN pg_tablespace t ON t.oid = dattablespace
      WHERE datname IN (${wanted.name}, ${wanted.target ?? ''})`,
    )
  },

  decide(wanted, databases): Decision {
    const { name, state, target_opts, dump_extra_args } = wanted
    if (state === 'dump' || state === 'restore') {
      const [login, target] = [{ ...wanted, login_db: name }, targetOf(wanted)]
      if (state === 'dump') return { changes: [dump(login, target, [dump_extra_args, target_opts])] }
      return { changes: [restore(login, target, target_opts)] }
    }
    const statements = statementsFor(wanted, databases)
    const texts = statements.map(({ text }) => text)
    return {
      changes: execute(maintenanceLogin(wanted), statements, { executed_commands: texts }),
      fields: { db: name, executed_commands: [] },
      differences: texts.map((note) => ({ note })),
    }
  },
})
