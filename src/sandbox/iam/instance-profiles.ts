import type { Account } from '../api/accounts.ts'
import { ApiError } from '../api/api-error.ts'
import { newCapitalId } from '../api/ids.ts'
import { alreadyExists, deleteConflict, limitExceeded, noSuchEntity } from './errors.ts'
import type { Handlers } from './handlers.ts'
import { page } from './listing.ts'
import { listedUnder, profileNamed, roleNamed } from './lookups.ts'
import { keyOf, type Profile } from './records.ts'
import { briefRole } from './roles.ts'
import { mergedTags, shownTags } from './tags.ts'

const listedProfile = (profile: Profile) => ({ ...profile, Roles: profile.role ? [briefRole(profile.role)] : [] })
const wholeProfile = (profile: Profile) => ({ ...listedProfile(profile), Tags: shownTags(profile) })

function listProfiles(account: Account, request: Parameters<typeof page>[1], profiles: Profile[]) {
  const { items, ...paging } = page(account, request, profiles, (each) => keyOf(each.InstanceProfileName))
  return { InstanceProfiles: items.map(listedProfile), ...paging }
}

export const instanceProfileActions = {
  CreateInstanceProfile({ id, iam, world }, { InstanceProfileName = '', Path = '/', Tags }) {
    const key = keyOf(InstanceProfileName)
    const profile: Profile = {
      InstanceProfileName,
      InstanceProfileId: newCapitalId('AIPA'),
      Path,
      Arn: `arn:aws:iam::${id}:instance-profile${Path}${InstanceProfileName}`,
      CreateDate: world.clock.date(),
      createdAt: world.clock.now(),
      changedAt: world.clock.now(),
      tags: mergedTags('profile', [], Tags),
      role: undefined,
    }
    if (iam.profiles.has(key)) throw alreadyExists(`Instance Profile ${InstanceProfileName} already exists.`)
    iam.profiles.set(key, profile)
    iam.profilesEverMade.add(key)
    return { InstanceProfile: wholeProfile(profile) }
  },

  GetInstanceProfile: (account, { InstanceProfileName }) => ({
    InstanceProfile: wholeProfile(profileNamed(account, InstanceProfileName, 'read')),
  }),

  ListInstanceProfiles: (account, request) =>
    listProfiles(account, request, listedUnder(account, account.iam.profiles, request.PathPrefix)),

  ListInstanceProfilesForRole(account, request) {
    const role = roleNamed(account, request.RoleName, 'read')
    const holders = listedUnder(account, account.iam.profiles).filter((profile) => profile.role === role)
    return listProfiles(account, request, holders)
  },

  AddRoleToInstanceProfile(account, { InstanceProfileName, RoleName }) {
    const profile = profileNamed(account, InstanceProfileName, 'write')
    const role = roleNamed(account, RoleName, 'write')
    if (account.world.faults.noPassRole) {
      throw new ApiError('AccessDenied', `User: sandbox is not authorized to perform: iam:PassRole on ${role.Arn}`, 403)
    }
    if (profile.role) throw limitExceeded('InstanceSessionsPerInstanceProfile', 1)
    profile.role = role
    profile.changedAt = account.world.clock.now()
  },

  RemoveRoleFromInstanceProfile(account, { InstanceProfileName, RoleName }) {
    const profile = profileNamed(account, InstanceProfileName, 'write')
    if (profile.role !== roleNamed(account, RoleName, 'write')) {
      throw noSuchEntity(`The role ${RoleName} is not in the instance profile ${InstanceProfileName}.`)
    }
    profile.role = undefined
  },

  DeleteInstanceProfile(account, { InstanceProfileName }) {
    const profile = profileNamed(account, InstanceProfileName, 'write')
    if (profile.role) throw deleteConflict('Cannot delete entity, must remove roles from instance profile first.')
    account.iam.profiles.delete(keyOf(profile.InstanceProfileName))
  },
} satisfies Handlers
