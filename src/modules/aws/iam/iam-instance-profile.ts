import type { InstanceProfile, Role } from '@aws-sdk/client-iam'
import { findProfile, instanceProfiles } from '../../../aws/iam/instance-profile.ts'
import { ifMissing } from '../../../aws/iam/role.ts'
import { iamService } from '../../../aws/iam/service.ts'
import { plannedArn } from '../../../aws/placeholders.ts'
import type { Tags } from '../../../aws/tags.ts'
import { oneOf, text } from '../../sdk/params.ts'
import { type Aws, awsModule } from '../aws-module.ts'
import { type Adjustment, converge } from '../converge.ts'
import { refuseUnlessOurs, remove } from '../lifecycle.ts'
import { tagParams } from '../shared-params.ts'
import { iamName, iamOf, iamPath, noteNew, noteRemoved, profileNamed, requireRole, warnOfOtherPath } from './names.ts'
import { profileFields } from './results.ts'

export const iamInstanceProfile = awsModule({
  name: 'iam_instance_profile',
  summary: 'Create, change or remove an instance profile.',
  service: iamService,
  manages: [instanceProfiles],
  notes: ['A launch that follows waits until EC2 knows the new profile.'],
  params: {
    name: iamName(128).required().aliases('instance_profile_name'),
    path: iamPath(),
    role: text().describe('Empty text takes its role away.'),
    state: oneOf('present', 'absent').default('present'),
    ...tagParams,
  },
  async run(aws, { name, path, tags, purge_tags, state, ...args }) {
    const found = await profileNamed(aws, name)
    if (state === 'absent') {
      if (found) await removeProfile(aws, found)
      return { changed: found !== undefined, iam_instance_profile: null }
    }
    if (found) warnOfOtherPath(aws, `the instance profile ${name}`, found.Path, path)
    const role = args.role ? await requireRole(aws, args.role) : args.role === undefined ? undefined : null
    const { changed, resource } = await provideProfile(aws, found, { name, path, role, tags, purgeTags: purge_tags })
    return { changed, iam_instance_profile: profileFields(resource) }
  },
})

interface DesiredProfile {
  readonly name: string
  readonly path: string | undefined
  /** Null for none. Left alone if not given. */
  readonly role: Role | null | undefined
  readonly tags?: Tags | undefined
  readonly purgeTags?: boolean
}

const YOUNG_MS = 120_000

export function provideProfile(aws: Aws, found: InstanceProfile | undefined, desired: DesiredProfile) {
  const { name: InstanceProfileName, path: Path = '/', role } = desired
  // A run that was cut off may have made it a moment ago.
  if (Date.now() - (found?.CreateDate?.getTime() ?? 0) < YOUNG_MS) aws.session.newInIam.add(InstanceProfileName)
  return converge(aws, instanceProfiles, found, {
    ...desired,
    adjustments: (profile) => (role === undefined ? [] : roleAdjustments(aws, profile, role)),
    creation: () => ({
      conflicts: ['EntityAlreadyExists'],
      find: () => findProfile(iamOf(aws), InstanceProfileName),
      async send(Tags) {
        const input = { InstanceProfileName, Path, Tags: Tags.length > 0 ? Tags : undefined }
        const { InstanceProfile } = await iamOf(aws).call('CreateInstanceProfile', input)
        noteNew(aws, 'profile', InstanceProfileName)
        return InstanceProfile
      },
      planned: (InstanceProfileId, Tags) => ({
        ...{ InstanceProfileId, InstanceProfileName, Path, Tags, CreateDate: new Date() },
        Arn: plannedArn('instance-profile', Path, InstanceProfileName),
        Roles: role ? [role] : [],
      }),
    }),
  })
}

function roleAdjustments(aws: Aws, profile: InstanceProfile, role: Role | null): Adjustment[] {
  const { InstanceProfileName, Roles = [] } = profile
  const present = Roles[0]?.RoleName
  if (present === role?.RoleName) return []
  if (present) refuseUnlessOurs(aws, instanceProfiles, profile, `take the role ${present} from it`)
  const take = {
    what: `take away the role ${present}`,
    apply: () =>
      iamOf(aws).call('RemoveRoleFromInstanceProfile', { InstanceProfileName, RoleName: present }).catch(ifMissing),
  }
  const give = {
    what: `give it the role ${role?.RoleName}`,
    apply() {
      aws.session.newInIam.add(InstanceProfileName ?? '')
      return iamOf(aws).call('AddRoleToInstanceProfile', { InstanceProfileName, RoleName: role?.RoleName })
    },
  }
  return [...(present ? [take] : []), ...(role ? [give] : [])]
}

export async function removeProfile(aws: Aws, profile: InstanceProfile): Promise<void> {
  const { InstanceProfileName: name = '' } = profile
  await remove(aws, instanceProfiles, profile, name)
  if (!aws.task.check) noteRemoved(aws, 'profile', name)
}
