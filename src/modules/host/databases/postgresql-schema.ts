import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, text } from '../../sdk/params.ts'
import {
  CLIENT_NOTE,
  COLLECTIONS,
  databaseParam,
  decisionTo,
  loginParams,
  optionalText,
  select,
} from './postgresql/client.ts'
import { commentChange, identifier, sql } from './postgresql/sql.ts'
import type { Sql } from './sql.ts'

const params = {
  name: text().required().aliases('schema'),
  state: oneOf('present', 'absent').default('present'),
  owner: optionalText(),
  comment: text().describe('Empty text removes the comment.'),
  cascade_drop: boolean().default(false).describe('With `state: absent`, also drop all that is in the schema.'),
  login_db: databaseParam().default('postgres'),
  ...loginParams,
}

interface Schema {
  readonly owner: string
  readonly comment: string | null
}

function statementsFor({ name, state, owner, comment, cascade_drop }: Arguments<typeof params>, found?: Schema): Sql[] {
  const schema = sql`SCHEMA ${identifier(name)}`
  if (state === 'absent') return found ? [sql`DROP ${schema} ${cascade_drop && sql`CASCADE`}`] : []
  const newOwner = owner !== undefined && owner !== found?.owner && identifier(owner)
  const remark = commentChange(schema, comment, found?.comment)
  if (!found) return [sql`CREATE ${schema} ${newOwner && sql`AUTHORIZATION ${newOwner}`}`, ...remark]
  return newOwner ? [sql`ALTER ${schema} OWNER TO ${newOwner}`, ...remark] : remark
}

export const postgresqlSchema = hostModule({
  name: 'postgresql_schema',
  collections: COLLECTIONS,
  summary: 'Create, change or drop a schema in a PostgreSQL database.',
  notes: [CLIENT_NOTE],
  params,

  async observe(host, wanted) {
    const query = sql`SELECT pg_get_userbyid(nspowner) AS owner, obj_description(oid, 'pg_namespace') AS comment
      FROM pg_namespace WHERE nspname::text = ${wanted.name}`
    return (await select<Schema>(host, wanted, query))[0]
  },

  decide: (wanted, found) => decisionTo(wanted, statementsFor(wanted, found), { schema: wanted.name }),
})
