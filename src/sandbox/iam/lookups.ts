import type { Account } from '../api/accounts.ts'
import { noSuchEntity } from './errors.ts'
import { type Entity, keyOf, type Profile, type Role } from './records.ts'

/** Under lag a call may miss a new role or profile, and a read for longer than a write. */
type Access = 'read' | 'write'

export function isVisible({ world: { clock, faults } }: Account, { createdAt }: Entity, access: Access): boolean {
  const lag = Math.max(faults.resourceLag ?? 0, access === 'read' ? (faults.iamLag ?? 0) : 0)
  return clock.now() - createdAt >= lag
}

export function roleNamed(account: Account, name = '', access: Access): Role {
  const role = account.iam.roles.get(keyOf(name))
  if (role && isVisible(account, role, access)) return role
  throw noSuchEntity(`The role with name ${name} cannot be found.`)
}

export function profileNamed(account: Account, name = '', access: Access): Profile {
  const profile = account.iam.profiles.get(keyOf(name))
  if (profile && isVisible(account, profile, access)) return profile
  throw noSuchEntity(`Instance Profile ${name} cannot be found.`)
}

export const listedUnder = <T extends Entity>(account: Account, entities: Map<string, T>, pathPrefix = '/') =>
  [...entities.values()].filter((each) => each.Path.startsWith(pathPrefix) && isVisible(account, each, 'read'))
