import type { InstanceProfile } from '@aws-sdk/client-iam'
import { type ResourceKind, uses } from '../resource-kind.ts'
import type { AwsSession } from '../runtime/session.ts'
import { isGenerated, listingOf } from './names.ts'
import { ifMissing, roles } from './role.ts'
import { type Iam, iamService } from './service.ts'
import { iamTags, thoseOfStacks } from './tags.ts'

const listAll = (session: AwsSession, onlyGenerated?: boolean) =>
  session.api(iamService).list('ListInstanceProfiles', listingOf(onlyGenerated), (page) => page.InstanceProfiles)

export const instanceProfiles: ResourceKind<InstanceProfile> = {
  id: 'iam:instance-profile',
  label: 'instance profile',
  topic: 'access',
  service: iamService,
  idPrefix: 'profile',
  ownership: iamTags<InstanceProfile>({
    tag: (iam, { InstanceProfileName }, Tags) => iam.call('TagInstanceProfile', { InstanceProfileName, Tags }),
    untag: (iam, { InstanceProfileName }, TagKeys) =>
      iam.call('UntagInstanceProfile', { InstanceProfileName, TagKeys }),
  }),
  idOf: ({ InstanceProfileId = '' }) => InstanceProfileId,
  nameOf: ({ InstanceProfileName }) => InstanceProfileName,
  status: () => 'ready',

  isGenerated,
  listOwned: async (session, _, onlyGenerated) =>
    thoseOfStacks(session, await listAll(session, onlyGenerated), instanceProfiles.idOf, (profile) =>
      instanceProfiles.refresh(session, profile),
    ),

  async refresh(session, { InstanceProfileName, InstanceProfileId }) {
    const found = await findProfile(session.api(iamService), InstanceProfileName)
    return found?.InstanceProfileId === InstanceProfileId ? found : undefined
  },

  dependsOn: () => [uses(roles, ({ Roles = [] }) => Roles.map(({ RoleId }) => RoleId))],
  knownAs: ({ InstanceProfileName }) => [InstanceProfileName],
  listEveryones: listAll,

  async remove(session, { InstanceProfileName }) {
    const iam = session.api(iamService)
    for (const { RoleName } of (await findProfile(iam, InstanceProfileName))?.Roles ?? []) {
      await iam.call('RemoveRoleFromInstanceProfile', { InstanceProfileName, RoleName }).catch(ifMissing)
    }
    await iam.call('DeleteInstanceProfile', { InstanceProfileName })
  },
}

export const findProfile = async (iam: Iam, InstanceProfileName: string | undefined) =>
  (await iam.call('GetInstanceProfile', { InstanceProfileName }).catch(ifMissing))?.InstanceProfile
