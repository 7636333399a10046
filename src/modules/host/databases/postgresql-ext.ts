import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import {
  CLIENT_NOTE,
  COLLECTIONS,
  databaseParam,
  decisionTo,
  loginParams,
  optionalText,
  select,
} from './postgresql/client.ts'
import { commentChange, identifier, sql, words } from './postgresql/sql.ts'
import type { Sql } from './sql.ts'

const params = {
  name: text().required().aliases('ext'),
  state: oneOf('present', 'absent').default('present'),
  version: optionalText().describe('A version, or `latest`. Without it, an installed extension keeps its version.'),
  schema: optionalText().describe('Where a new extension goes.'),
  cascade: boolean().default(false).describe('Also create the extensions that it needs, or drop what needs it.'),
  comment: text().describe('Empty text removes the comment.'),
  login_db: databaseParam().required(),
  ...loginParams,
}
type Wanted = Arguments<typeof params>

interface Extension {
  readonly installed: string | null
  /** The version that the server's files give by default, if it has them. */
  readonly latest: string | null
  readonly schema: string | null
  readonly comment: string | null
}

function versionAfter({ name, state, version }: Wanted, { installed, latest }: Extension): string {
  if (state === 'absent') return ''
  const after = version === 'latest' ? latest : (version ?? installed ?? latest)
  if (after !== null && (latest !== null || after === installed)) return after
  const hint = 'Install the package that has it, such as postgresql-contrib, in an earlier task.'
  throw new ParameterError('name', `the extension ${name} is not available on the server`, hint)
}

function statementsFor(wanted: Wanted, found: Extension, after: string): Sql[] {
  const { name, state, version = 'latest', schema } = wanted
  const extension = sql`EXTENSION ${identifier(name)}`
  const cascade = wanted.cascade && sql`CASCADE`
  if (state === 'absent') return found.installed === null ? [] : [sql`DROP ${extension} ${cascade}`]
  const pinned = version !== 'latest'
  const place = schema !== undefined && sql`WITH SCHEMA ${identifier(schema)}`
  const creation = words(sql`CREATE ${extension}`, place, pinned && sql`VERSION ${after}`, cascade)
  const update = sql`ALTER ${extension} UPDATE ${pinned && sql`TO ${after}`}`
  const steps = found.installed === null ? [creation] : found.installed === after ? [] : [update]
  return [...steps, ...commentChange(extension, wanted.comment, found.comment)]
}

const UNKNOWN: Extension = { installed: null, latest: null, schema: null, comment: null }

export const postgresqlExt = hostModule({
  name: 'postgresql_ext',
  collections: COLLECTIONS,
  summary: 'Create, update or drop an extension in a PostgreSQL database.',
  notes: [CLIENT_NOTE, 'An extension that is installed in another schema stays there, with a warning.'],
  params,

  async observe(host, wanted) {
    const { name, schema, state } = wanted
    const query = sql`SELECT extversion AS installed, default_version AS latest, nspname AS schema,
        coalesce(obj_description(e.oid, 'pg_extension'), CASE WHEN e.oid IS NULL THEN a.comment END) AS comment
      FROM pg_extension e JOIN pg_namespace n ON n.oid = extnamespace
      FULL JOIN pg_available_extensions a ON a.name = extname WHERE coalesce(extname, a.name)::text = ${name}`
    const [found = UNKNOWN] = await select<Extension>(host, wanted, query)
    if (state === 'present' && schema && found.schema && schema !== found.schema) {
      const hint = 'To move it, run ALTER EXTENSION ... SET SCHEMA with postgresql_query.'
      host.warn(`the extension ${name} stays in the schema ${found.schema}, and not in ${schema}`, hint)
    }
    return found
  },

  decide(wanted, found) {
    const version = versionAfter(wanted, found)
    const fields = { db: wanted.login_db, ext: wanted.name, prev_version: found.installed ?? '', version }
    return decisionTo(wanted, statementsFor(wanted, found, version), fields)
  },
})
