import { groupBy } from '../../../core/lists.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, listOf, oneOf, text } from '../../sdk/params.ts'
import { CLIENT_NOTE, COLLECTIONS, databaseParam, decisionTo, loginParams } from './postgresql/client.ts'
import { existingRoles, readMemberships } from './postgresql/roles.ts'
import { identifier, sql } from './postgresql/sql.ts'

const names = () => listOf(text().map((name) => name.trim())).required()

interface Membership {
  readonly group: string
  readonly member: string
}

/** The members by their group. Each of `listed` is there even with none. */
function byGroup(memberships: readonly Membership[], listed: readonly string[]) {
  const grouped = groupBy(memberships, ({ group }) => group)
  const membersOf = (group: string) => (grouped.get(group) ?? []).map(({ member }) => member)
  return new Map([...listed, ...grouped.keys()].map((group) => [group, membersOf(group)]))
}

export const postgresqlMembership = hostModule({
  name: 'postgresql_membership',
  collections: COLLECTIONS,
  summary: 'Add PostgreSQL roles to groups, or remove them.',
  notes: [CLIENT_NOTE],
  params: {
    groups: names().aliases('group', 'source_role', 'source_roles'),
    target_roles: names().aliases('target_role', 'users', 'user').describe('The members.'),
    state: oneOf('present', 'absent', 'exact').default('present').describe('`exact` removes them from other groups.'),
    fail_on_role: boolean().default(true).describe('If false, a role that does not exist is passed over.'),
    login_db: databaseParam(),
    ...loginParams,
  },

  async observe(host, wanted) {
    const groupsOf = await readMemberships(host, wanted, [...wanted.groups, ...wanted.target_roles])
    const existing = (parameter: 'groups' | 'target_roles') =>
      existingRoles(host, wanted, parameter, (name) => groupsOf.has(name))
    return { groups: existing('groups'), members: existing('target_roles'), groupsOf }
  },

  decide(wanted, { groups, members, groupsOf }) {
    const { state } = wanted
    const held = members.flatMap((member) => (groupsOf.get(member) ?? []).map((group) => ({ group, member })))
    const named = groups.flatMap((group) => members.map((member) => ({ group, member })))
    const grants = state === 'absent' ? [] : named.filter(({ group, member }) => !groupsOf.get(member)?.includes(group))
    const revokes =
      state === 'present' ? [] : held.filter(({ group }) => groups.includes(group) === (state === 'absent'))
    const statements = [
      ...revokes.map(({ group, member }) => sql`REVOKE ${identifier(group)} FROM ${identifier(member)}`),
      ...grants.map(({ group, member }) => sql`GRANT ${identifier(group)} TO ${identifier(member)}`),
    ]
    const listed = state === 'exact' ? [] : groups
    return decisionTo(wanted, statements, {
      state,
      groups,
      target_roles: members,
      granted: state === 'absent' ? undefined : byGroup(grants, listed),
      revoked: state === 'present' ? undefined : byGroup(revokes, listed),
    })
  },
})
