// Roles and instance profiles are found by name.

import type { InstanceProfile, Role } from '@aws-sdk/client-iam'
import { findProfile, instanceProfiles } from '../../../aws/iam/instance-profile.ts'
import { isSameName } from '../../../aws/iam/names.ts'
import { findRole, roles } from '../../../aws/iam/role.ts'
import { type Iam, iamService } from '../../../aws/iam/service.ts'
import { lookUntil } from '../../../aws/runtime/wait.ts'
import { MusterError } from '../../../core/errors.ts'
import { text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import type { Aws } from '../aws-module.ts'
import { planned, plannedToBuildOn } from '../named.ts'

export const iamOf = ({ session }: Aws): Iam => session.api(iamService)

export const iamName = (longest: number) =>
  text().map((given, name) => {
    if (/^[\w+=,.@-]+$/.test(given) && given.length <= longest) return given
    const hint = `Use up to ${longest} letters, digits and any of _ + = , . @ -`
    throw new ParameterError(name, `${JSON.stringify(given)} cannot be a name in IAM`, hint)
  })

export const iamPath = () =>
  text()
    .aliases('path_prefix', 'prefix')
    .map((given, name) => {
      if (/^\/([!-~]{1,510}\/)?$/.test(given)) return given
      throw new ParameterError(name, `${JSON.stringify(given)} is not a path in IAM`, 'It must start and end with "/".')
    })

export function warnOfOtherPath({ task }: Aws, what: string, found: string | undefined, wanted: string | undefined) {
  if (wanted !== undefined && wanted !== found) task.warn(`${what} stays at the path ${found}: IAM cannot move it`)
}

/** What this run made may be missing from IAM's next answers. */
const outwaiting = <T>({ session }: Aws, id: string, look: () => Promise<T | undefined>) =>
  lookUntil(session, session.created.has(id) ? 12 * session.lagMs : 0, look)

export const noteNew = ({ session }: Aws, type: 'role' | 'profile', name: string): void => {
  session.newInIam.add(name)
  session.created.add(`${type}/${name}`)
}

export const noteRemoved = ({ session }: Aws, type: 'role' | 'profile', name: string): void => {
  session.created.delete(`${type}/${name}`)
}

export async function roleNamed(aws: Aws, name: string): Promise<Role | undefined> {
  const found = await outwaiting(aws, `role/${name}`, () => findRole(iamOf(aws), name))
  if (found && !aws.stack?.hasEnded(roles.idOf(found))) return found
  return planned(aws, roles).find(({ RoleName }) => isSameName(RoleName, name))
}

export async function requireRole(aws: Aws, name: string): Promise<Role> {
  const found =
    (await roleNamed(aws, name)) ?? plannedToBuildOn(aws, roles).find(({ RoleName }) => isSameName(RoleName, name))
  if (found) return found
  throw new MusterError(`there is no role "${name}"`, { hint: 'Add an iam_role task before this one.' })
}

export async function profileNamed(aws: Aws, name: string): Promise<InstanceProfile | undefined> {
  const found = await outwaiting(aws, `profile/${name}`, () => findProfile(iamOf(aws), name))
  if (found && !aws.stack?.hasEnded(instanceProfiles.idOf(found))) return found
  return planned(aws, instanceProfiles).find(({ InstanceProfileName }) => isSameName(InstanceProfileName, name))
}
