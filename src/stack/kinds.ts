import type { ResourceKind } from '../aws/resource-kind.ts'
import { awsModules } from '../modules/aws/index.ts'

/** Every kind that a stack can own, in the order of its listings. */
export const KINDS: readonly ResourceKind[] = [...new Set(awsModules.flatMap(({ manages = [] }) => manages))].reverse()

/** The first stacks have these without saying so. Any later kind is looked for only where a stack has recorded it. */
const ALWAYS_LISTED = new Set([
  'ec2:spot-instances-request',
  'ec2:instance',
  'ec2:elastic-ip',
  'ec2:volume',
  'ec2:key-pair',
  'ec2:security-group',
  'ec2:subnet',
  'ec2:route-table',
  'ec2:internet-gateway',
  'ec2:vpc',
])

export const isAlwaysListed = ({ id }: ResourceKind): boolean => ALWAYS_LISTED.has(id)

/** Each kind before those that it depends on. */
export function removalOrder(): ResourceKind[] {
  const ordered: ResourceKind[] = []
  const visited = new Set<ResourceKind>()
  function visit(kind: ResourceKind): void {
    if (visited.has(kind)) return
    visited.add(kind)
    for (const user of KINDS) if (user.dependsOn().some((dependency) => dependency.kind === kind)) visit(user)
    ordered.push(kind)
  }
  KINDS.forEach(visit)
  return ordered
}

/** What a stack records in place of a kind's id, while all that it has of the kind is where a stack file puts it. */
export const generatedOnly = ({ id }: ResourceKind): string => `${id}@path`
