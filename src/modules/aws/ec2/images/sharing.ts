// Who may use an image or a snapshot.

import type { LaunchPermission } from '@aws-sdk/client-ec2'
import type { Adjustment } from '../../converge.ts'

type Permission = LaunchPermission

const spell = (permission: Permission) => Object.values(permission).filter(Boolean).join()

/** The calls that turn the permissions found into those wanted. */
export function sharingChanges(
  found: readonly Permission[],
  wanted: readonly Permission[],
  send: (change: { Add?: Permission[]; Remove?: Permission[] }) => Promise<unknown>,
): Adjustment[] {
  const without = (these: readonly Permission[], those: readonly Permission[]) =>
    these.filter((each) => !those.map(spell).includes(spell(each)))
  const [Add, Remove] = [without(wanted, found), without(found, wanted)]
  // EC2 takes additions and removals for a snapshot only in separate calls.
  return [
    Remove.length > 0 && {
      what: `stop sharing with ${Remove.map(spell).join(', ')}`,
      purges: true,
      apply: () => send({ Remove }),
    },
    Add.length > 0 && { what: `share with ${Add.map(spell).join(', ')}`, apply: () => send({ Add }) },
  ].filter((adjustment) => adjustment !== false)
}

export const permissionsFor = (users: readonly string[] = [], groups: readonly 'all'[] = []): Permission[] => [
  ...users.map((UserId) => ({ UserId })),
  ...groups.map((Group) => ({ Group })),
]
