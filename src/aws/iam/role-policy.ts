import type { Role } from '@aws-sdk/client-iam'
import type { ResourceKind } from '../resource-kind.ts'
import { stackOf } from '../tags.ts'
import { isGenerated } from './names.ts'
import { ifMissing, inlinePolicyNames, roles } from './role.ts'
import { iamService } from './service.ts'

/** A policy that is written into a role. */
export interface RolePolicy extends Pick<Role, 'RoleId' | 'RoleName' | 'Path' | 'Tags'> {
  readonly PolicyName: string
  readonly placeholder?: string
}

export const policyOf = ({ RoleId, RoleName, Path, Tags }: Role, PolicyName: string): RolePolicy => ({
  RoleId,
  RoleName,
  Path,
  Tags,
  PolicyName,
})

export const rolePolicies: ResourceKind<RolePolicy> = {
  id: 'iam:role-policy',
  label: 'inline policy',
  topic: 'access',
  service: iamService,
  idPrefix: 'policy',
  ownership: { by: 'parent', parentOf: ({ RoleId = '' }) => RoleId },
  idOf: ({ RoleId, PolicyName, placeholder }) => placeholder ?? `${RoleId}/${PolicyName}`,
  nameOf: ({ RoleName, PolicyName }) => `${RoleName}/${PolicyName}`,
  status: () => 'ready',

  isGenerated,
  async listOwned(session, stack, onlyGenerated) {
    const owners = (await roles.listOwned(session, stack, onlyGenerated)).filter(
      (role) => stackOf(role) === (stack ?? stackOf(role)),
    )
    const lists = owners.map(async (role) => {
      const names = await inlinePolicyNames(session.api(iamService), role.RoleName).catch(ifMissing)
      return names?.map((name) => policyOf(role, name)) ?? []
    })
    return (await Promise.all(lists)).flat()
  },

  async refresh(session, policy) {
    const { RoleName, PolicyName } = policy
    return (await session.api(iamService).call('GetRolePolicy', { RoleName, PolicyName }).catch(ifMissing)) && policy
  },

  dependsOn: () => [],

  async remove(session, { RoleName, PolicyName }) {
    await session.api(iamService).call('DeleteRolePolicy', { RoleName, PolicyName })
  },
}
