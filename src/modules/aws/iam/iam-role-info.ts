import type { Role } from '@aws-sdk/client-iam'
import { attachedPolicies, findRole, inlinePolicyNames, profilesOf } from '../../../aws/iam/role.ts'
import { type Iam, iamService } from '../../../aws/iam/service.ts'
import { isPlaceholder } from '../../../aws/placeholders.ts'
import { text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { awsModule } from '../aws-module.ts'
import { snakeCase } from '../results.ts'
import { iamOf, roleNamed } from './names.ts'
import { profileFields, roleFields } from './results.ts'

export const iamRoleInfo = awsModule({
  name: 'iam_role_info',
  aliases: ['iam_role_facts'],
  summary: 'List roles, with their policies and instance profiles.',
  service: iamService,
  manages: [],
  params: { name: text().aliases('role_name'), path_prefix: text().aliases('path', 'prefix') },
  prepare({ name, path_prefix }) {
    if (name && path_prefix) throw new ParameterError('path_prefix', 'give name or path_prefix, not both')
  },
  async run(aws, { name, path_prefix = '/' }) {
    const iam = iamOf(aws)
    const found = name ? [await roleNamed(aws, name)] : await rolesUnder(iam, path_prefix)
    return { changed: false, iam_roles: await Promise.all(found.flatMap((role) => (role ? describe(iam, role) : []))) }
  },
})

async function rolesUnder(iam: Iam, path: string) {
  const PathPrefix = path.replace(/^\/?/, '/').replace(/\/?$/, '/')
  const listed = await iam.list('ListRoles', { PathPrefix }, (page) => page.Roles)
  // The listing leaves tags out.
  return Promise.all(listed.map(({ RoleName }) => findRole(iam, RoleName)))
}

async function describe(iam: Iam, role: Role) {
  const { RoleName } = role
  const [inline, managed, profiles] = isPlaceholder(role.RoleId)
    ? [[], [], []]
    : await Promise.all([inlinePolicyNames(iam, RoleName), attachedPolicies(iam, RoleName), profilesOf(iam, RoleName)])
  return {
    ...roleFields(role, 'all tags'),
    inline_policies: inline,
    managed_policies: managed.map(snakeCase),
    instance_profiles: profiles.map((profile) => profileFields(profile, 'all tags')),
  }
}
