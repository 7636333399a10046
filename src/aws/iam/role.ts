import type { AttachedPolicy, InstanceProfile, Role } from '@aws-sdk/client-iam'
import type { ResourceKind } from '../resource-kind.ts'
import { ignoring } from '../runtime/errors.ts'
import { isGenerated, listingOf } from './names.ts'
import { type Iam, iamService } from './service.ts'
import { iamTags, thoseOfStacks } from './tags.ts'

const AWS_OWN_PATH = /^\/aws-(service-role|reserved)\//
export const ifMissing = ignoring('NoSuchEntity')

export const roles: ResourceKind<Role> = {
  id: 'iam:role',
  label: 'role',
  topic: 'access',
  service: iamService,
  idPrefix: 'role',
  ownership: iamTags<Role>({
    tag: (iam, { RoleName }, Tags) => iam.call('TagRole', { RoleName, Tags }),
    untag: (iam, { RoleName }, TagKeys) => iam.call('UntagRole', { RoleName, TagKeys }),
  }),
  idOf: ({ RoleId = '' }) => RoleId,
  nameOf: ({ RoleName }) => RoleName,
  status: () => 'ready',

  isGenerated,
  async listOwned(session, _, onlyGenerated) {
    const listed = await session.api(iamService).list('ListRoles', listingOf(onlyGenerated), (page) => page.Roles)
    const ordinary = listed.filter(({ Path = '' }) => !AWS_OWN_PATH.test(Path))
    return thoseOfStacks(session, ordinary, roles.idOf, (role) => roles.refresh(session, role))
  },

  async refresh(session, { RoleName, RoleId }) {
    const found = await findRole(session.api(iamService), RoleName)
    return found?.RoleId === RoleId ? found : undefined
  },

  dependsOn: () => [],

  async remove(session, { RoleName }) {
    const iam = session.api(iamService)
    for (const { InstanceProfileName } of await profilesOf(iam, RoleName)) {
      await iam.call('RemoveRoleFromInstanceProfile', { InstanceProfileName, RoleName }).catch(ifMissing)
    }
    for (const { PolicyArn } of await attachedPolicies(iam, RoleName)) {
      await iam.call('DetachRolePolicy', { RoleName, PolicyArn }).catch(ifMissing)
    }
    for (const PolicyName of await inlinePolicyNames(iam, RoleName)) {
      await iam.call('DeleteRolePolicy', { RoleName, PolicyName }).catch(ifMissing)
    }
    await iam.call('DeleteRole', { RoleName })
  },
}

type Name = Role['RoleName']

export const findRole = async (iam: Iam, RoleName: Name): Promise<Role | undefined> =>
  (await iam.call('GetRole', { RoleName }).catch(ifMissing))?.Role

export const profilesOf = (iam: Iam, RoleName: Name): Promise<InstanceProfile[]> =>
  iam.list('ListInstanceProfilesForRole', { RoleName }, (page) => page.InstanceProfiles)

export const attachedPolicies = (iam: Iam, RoleName: Name): Promise<AttachedPolicy[]> =>
  iam.list('ListAttachedRolePolicies', { RoleName }, (page) => page.AttachedPolicies)

export const inlinePolicyNames = (iam: Iam, RoleName: Name): Promise<string[]> =>
  iam.list('ListRolePolicies', { RoleName }, (page) => page.PolicyNames)
