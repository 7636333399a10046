import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean } from '../../sdk/params.ts'
import { rehearse } from './postgresql/access-lists.ts'
import { CLIENT_NOTE, COLLECTIONS, databaseParam, execute, loginParams, scriptOf } from './postgresql/client.ts'
import { grantParams, grantStatements, isImplicitRole } from './postgresql/grants.ts'
import { existingRoles, readMemberships } from './postgresql/roles.ts'

const params = {
  ...grantParams,
  fail_on_role: boolean().default(true).describe('If false, a role that does not exist is passed over.'),
  login_db: databaseParam().required(),
  ...loginParams,
  login_password: loginParams.login_password.aliases('password'),
}
type Wanted = Arguments<typeof params>

async function rolesFor(host: Host, wanted: Wanted): Promise<string[]> {
  // The server itself fails the grant for a role that it lacks.
  if (wanted.fail_on_role) return wanted.roles
  const found = await readMemberships(host, wanted, wanted.roles)
  return existingRoles(host, wanted, 'roles', (name) => isImplicitRole(name) || found.has(name))
}

export const postgresqlPrivs = hostModule({
  name: 'postgresql_privs',
  collections: COLLECTIONS,
  summary: 'Grant or revoke privileges on PostgreSQL objects.',
  notes: [
    CLIENT_NOTE,
    'With `default_privs` and `state: absent`, only what `privs` and `objs` name is revoked. Ansible revokes every default privilege of the roles in that schema.',
  ],
  params,

  async observe(host, wanted) {
    const roles = await rolesFor(host, wanted)
    const statements = grantStatements({ ...wanted, roles })
    if (roles.length === 0) return { statements: [], difference: { before: '', after: '' } }
    return { statements, difference: await rehearse(host, wanted, statements) }
  },

  decide(wanted, { statements, difference }) {
    const fields = { queries: statements.length > 0 ? [scriptOf(statements).trim()] : [] }
    if (difference.before === difference.after) return { changes: [], fields }
    return { changes: execute(wanted, statements), fields, differences: [difference] }
  },
})
