import { splitAtCommas } from '../../../../core/lists.ts'
import { type Arguments, boolean, listOf, oneOf, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { Sql } from '../sql.ts'
import { optionalText } from './client.ts'
import { identifier, joined, sql, words } from './sql.ts'

const PRIVILEGES = `ALL SELECT INSERT UPDATE DELETE TRUNCATE REFERENCES TRIGGER MAINTAIN CREATE CONNECT TEMPORARY TEMP
  EXECUTE USAGE SET ALTER_SYSTEM`.split(/\s+/)

function parsePrivileges(list: readonly string[], name: string): Sql | undefined {
  const privileges = list.map((written) => {
    const privilege = written.toUpperCase().replace(/^ALL PRIVILEGES$/, 'ALL')
    if (PRIVILEGES.includes(privilege.replace(' ', '_'))) return new Sql(privilege.replace('_', ' '))
    throw new ParameterError(name, `invalid privilege: ${written}`, `The privileges are ${PRIVILEGES.join(', ')}.`)
  })
  return privileges.length > 0 ? joined(privileges) : undefined
}

const names = () => listOf(text()).map((list) => list.flatMap(splitAtCommas))

const IN_A_SCHEMA = ['table', 'sequence', 'function', 'procedure', 'type', 'default_privs'] as const
const ELSEWHERE = ['database', 'schema', 'language', 'tablespace', 'group', 'parameter'] as const

export const grantParams = {
  roles: names().required().aliases('role').describe('Who gets or loses the privileges. `PUBLIC` is everybody.'),
  state: oneOf('present', 'absent').default('present'),
  privs: names().map(parsePrivileges).aliases('priv').describe('Such as `SELECT,INSERT`, or `ALL`.'),
  type: oneOf(...IN_A_SCHEMA, ...ELSEWHERE, 'foreign_data_wrapper', 'foreign_server').default('table'),
  objs: names()
    .aliases('obj')
    .describe(
      'Names, or `ALL_IN_SCHEMA`. A function is written as `add(int:int)`. For `default_privs`: `TABLES`, `SEQUENCES`, `FUNCTIONS`, `TYPES`, `SCHEMAS` or `ALL_DEFAULT`.',
    ),
  schema: optionalText().describe('Where the objects are: `public` by default, or `not-specified` for no schema.'),
  grant_option: boolean()
    .aliases('admin_option')
    .describe('Whether the roles may pass the privileges on. Without it, that stays as it is.'),
  target_roles: names().describe('For `default_privs`: the roles whose new objects are meant.'),
}
export type Grant = Arguments<typeof grantParams> & { readonly login_db: string }

export const isImplicitRole = (name: string) => /^(PUBLIC|CURRENT_ROLE|CURRENT_USER|SESSION_USER)$/i.test(name)

const roleList = (roles: readonly string[]) =>
  joined(roles.map((name) => (isImplicitRole(name) ? new Sql(name.toUpperCase()) : identifier(name))))

export function schemaOf({ type, schema }: Grant): string | undefined {
  if (IN_A_SCHEMA.some((each) => each === type)) return schema === 'not-specified' ? undefined : (schema ?? 'public')
  if (schema === undefined) return undefined
  throw new ParameterError('schema', `schema is not allowed for type ${type}`, 'Leave it out.')
}

const TYPE_NAME = /(?:[\w .:[\]]|"[^"]+"|\([\d:]+\))*/
const SIGNATURE = new RegExp(`^([^(]+?)\\s*\\((${TYPE_NAME.source})\\)$`)

function routine(written: string): Sql {
  const [, name, types = ''] = SIGNATURE.exec(written) ?? []
  if (name !== undefined) return sql`${identifier(name)}(${new Sql(types.replaceAll(':', ','))})`
  throw new ParameterError('objs', `invalid signature: ${written}`, 'Write it as name(type:type), or name().')
}

function objectsOf(grant: Grant, objs: readonly string[]): Sql {
  const { type } = grant
  const schema = schemaOf(grant)
  if (type === 'group') return joined(objs.map(identifier))
  const kind = type.replaceAll('_', ' ')
  if (objs.join() === 'ALL_IN_SCHEMA') {
    if (schema === undefined || type === 'type') {
      throw new ParameterError(
        'objs',
        'ALL_IN_SCHEMA is for the tables, sequences, functions or procedures of a schema',
      )
    }
    return sql`ALL ${new Sql(kind.toUpperCase())}S IN SCHEMA ${identifier(schema)}`
  }
  const spell = type === 'function' || type === 'procedure' ? routine : identifier
  const qualified = objs.map((name) => joined([schema !== undefined && identifier(schema), spell(name)], '.'))
  return sql`${new Sql(kind)} ${joined(qualified)}`
}

function privilegesOf({ privs, type }: Grant): Sql {
  if (privs) return privs
  throw new ParameterError('privs', `for type ${type} the following is required: privs`)
}

const IN_ALL_DEFAULT = ['TABLES', 'SEQUENCES', 'FUNCTIONS', 'TYPES']

function kindsOf(objs: readonly string[]): string[] {
  return objs.flatMap((written) => {
    const kind = written.toUpperCase()
    if (kind === 'ALL_DEFAULT') return IN_ALL_DEFAULT
    if (kind === 'SCHEMAS' || IN_ALL_DEFAULT.includes(kind)) return kind
    const hint = `Give ${IN_ALL_DEFAULT.join(', ')}, SCHEMAS or ALL_DEFAULT.`
    throw new ParameterError('objs', `invalid object for default_privs: ${written}`, hint)
  })
}

/** A grant of default privileges replaces those that the roles had on that kind of object. */
function defaultStatements(grant: Grant, objs: readonly string[], roles: Sql): Sql[] {
  const { state, grant_option, target_roles: owners = [] } = grant
  const schema = schemaOf(grant)
  return kindsOf(objs).flatMap((kind) => {
    const alter = words(
      sql`ALTER DEFAULT PRIVILEGES`,
      owners.length > 0 && sql`FOR ROLE ${roleList(owners)}`,
      schema !== undefined && kind !== 'SCHEMAS' && sql`IN SCHEMA ${identifier(schema)}`,
    )
    const on = sql`ON ${new Sql(kind)}`
    if (state === 'absent') return [sql`${alter} REVOKE ${grant.privs ?? sql`ALL`} ${on} FROM ${roles}`]
    return [
      sql`${alter} REVOKE ALL ${on} FROM ${roles}`,
      sql`${alter} GRANT ${privilegesOf(grant)} ${on} TO ${roles} ${grant_option && sql`WITH GRANT OPTION`}`,
    ]
  })
}

function objectNames({ type, objs = [], login_db }: Grant): readonly string[] {
  if (objs.length > 0) return objs
  if (type === 'database') return [login_db]
  throw new ParameterError('objs', `for type ${type} the following is required: objs`)
}

/** The statements that grant or revoke. They may well change nothing. */
export function grantStatements(grant: Grant): Sql[] {
  const { type, state, grant_option } = grant
  const [objs, roles] = [objectNames(grant), roleList(grant.roles)]
  if (type === 'default_privs') return defaultStatements(grant, objs, roles)
  if (grant.target_roles?.length) {
    throw new ParameterError('target_roles', `target_roles is not allowed for type ${type}`, 'It is for default_privs.')
  }
  if (type === 'group' && grant.privs) {
    throw new ParameterError('privs', 'privs is not allowed for type group', 'Name the groups in objs.')
  }
  const objects = objectsOf(grant, objs)
  const what = type === 'group' ? objects : sql`${privilegesOf(grant)} ON ${objects}`
  if (state === 'absent') return [sql`REVOKE ${what} FROM ${roles}`]
  const option = type === 'group' ? sql`ADMIN OPTION` : sql`GRANT OPTION`
  const give = sql`GRANT ${what} TO ${roles} ${grant_option && sql`WITH ${option}`}`
  return grant_option === false ? [give, sql`REVOKE ${option} FOR ${what} FROM ${roles}`] : [give]
}
