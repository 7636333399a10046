// `priv` and `groups` of postgresql_user, which Ansible has since moved to modules of their own.
import { toDict } from '../../../../core/value.ts'
import type { Host } from '../../../sdk/host.ts'
import { ParameterError, readArguments } from '../../../sdk/read-arguments.ts'
import type { Sql } from '../sql.ts'
import { rehearse } from './access-lists.ts'
import type { Login } from './client.ts'
import { type Grant, grantParams, grantStatements } from './grants.ts'

interface Wanted extends Login {
  readonly name: string
  readonly state: 'present' | 'absent'
  readonly priv: string | undefined
  readonly groups: readonly string[]
}

/** From `CONNECT/products:SELECT,INSERT`: privileges on the database, then on each table. */
function grantsOf({ name, state, priv, groups, login_db }: Wanted): Grant[] {
  if (priv && !login_db) throw new ParameterError('priv', 'with priv, db is needed')
  const privileges = (priv?.split('/') ?? []).map((part) => {
    const [, schema, table, privs] = /^(?:(?:([^.]*)\.)?(.*):)?(.*)$/s.exec(part) ?? []
    return table === undefined ? { type: 'database', privs } : { type: 'table', schema, objs: [table], privs }
  })
  const memberships = groups.length > 0 && state === 'present' ? [{ type: 'group', objs: groups }] : []
  return [...privileges, ...memberships].map((each) => {
    try {
      const grant = readArguments(grantParams, toDict({ ...each, state, roles: [] }))
      return { ...grant, roles: [name], login_db: login_db ?? '' }
    } catch (error) {
      throw error instanceof ParameterError ? new ParameterError('priv', error.message, error.hint) : error
    }
  })
}

/** The grants, or with `state: absent` the revocations, that would change something. */
export async function dueGrants(host: Host, wanted: Wanted, roleExists: boolean): Promise<Sql[]> {
  const due = grantsOf(wanted).map(async (grant) => {
    const statements = grantStatements(grant)
    if (!roleExists) return statements
    const { before, after } = await rehearse(host, { ...wanted, ...grant }, statements)
    return before === after ? [] : statements
  })
  return (await Promise.all(due)).flat()
}
