import type { Host } from '../../../sdk/host.ts'
import type { Sql } from '../sql.ts'
import { asJson, jsonRows, type Login, runScript, scriptOf } from './client.ts'
import { type Grant, schemaOf } from './grants.ts'
import { sql } from './sql.ts'

const RELATIONS = sql`SELECT oid::regclass::text, relacl, relnamespace FROM pg_class`
const ROUTINES = sql`SELECT oid::regprocedure::text, proacl, pronamespace FROM pg_proc`

/** For each type of object: the name, the access list and the schema of each one. */
const CATALOGS = {
  table: RELATIONS,
  sequence: RELATIONS,
  function: ROUTINES,
  procedure: ROUTINES,
  type: sql`SELECT oid::regtype::text, typacl, typnamespace FROM pg_type`,
  database: sql`SELECT datname, datacl, 0 FROM pg_database`,
  schema: sql`SELECT nspname, nspacl, 0 FROM pg_namespace`,
  language: sql`SELECT lanname, lanacl, 0 FROM pg_language`,
  tablespace: sql`SELECT spcname, spcacl, 0 FROM pg_tablespace`,
  parameter: sql`SELECT parname, paracl, 0 FROM pg_parameter_acl`,
  foreign_data_wrapper: sql`SELECT fdwname, fdwacl, 0 FROM pg_foreign_data_wrapper`,
  foreign_server: sql`SELECT srvname, srvacl, 0 FROM pg_foreign_server`,
  default_privs: sql`SELECT pg_describe_object(tableoid, oid, 0), defaclacl, 0 FROM pg_default_acl`,
  group: sql`SELECT pg_get_userbyid(roleid),
      array_agg(pg_get_userbyid(member) || CASE WHEN admin_option THEN '*' ELSE '' END), 0
    FROM pg_auth_members GROUP BY roleid`,
}

/** A query for who may do what with the objects that a grant could touch, as one `line` for each. */
function accessLists(grant: Grant): Sql {
  const schema = schemaOf(grant)
  const isInSchema = sql`place IN (0, (SELECT oid FROM pg_namespace WHERE nspname = ${schema}))`
  return sql`SELECT name || ': ' || array_to_string(ARRAY(SELECT unnest(list)::text ORDER BY 1), ' ') AS line
    FROM (${CATALOGS[grant.type]}) AS objects (name, list, place)
    WHERE list IS NOT NULL ${schema !== undefined && sql`AND ${isInSchema}`} ORDER BY 1`
}

/** Only the server knows what a grant comes to, so it is tried and rolled back. Gives the access lists that differ. */
export async function rehearse(host: Host, wanted: Grant & Login, statements: readonly Sql[]) {
  const look = asJson(sql`SELECT ARRAY(${accessLists(wanted)}) AS lines`)
  const script = scriptOf([sql`BEGIN ISOLATION LEVEL REPEATABLE READ`, look, ...statements, look, sql`ROLLBACK`])
  const looks = jsonRows<{ lines: string[] }>(await runScript(host, wanted, script))
  const [before = new Set<string>(), after = new Set<string>()] = looks.map(({ lines }) => new Set(lines))
  const onlyIn = (one: Set<string>, other: Set<string>) =>
    [...one].flatMap((line) => (other.has(line) ? [] : `${line}\n`)).join('')
  return { before: onlyIn(before, after), after: onlyIn(after, before) }
}
