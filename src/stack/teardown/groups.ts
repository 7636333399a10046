import type { IpPermission, SecurityGroup } from '@aws-sdk/client-ec2'
import type { Ec2 } from '../../aws/ec2.ts'
import { ignoring } from '../../aws/runtime/errors.ts'

export const groupsNamedBy = ({ IpPermissions = [], IpPermissionsEgress = [] }: SecurityGroup): string[] =>
  [...IpPermissions, ...IpPermissionsEgress].flatMap(({ UserIdGroupPairs = [] }) =>
    UserIdGroupPairs.flatMap(({ GroupId }) => GroupId ?? []),
  )

/** Groups that name each other can't be deleted in any order, so those rules go first. */
export async function unlinkGroups(ec2: Ec2, doomed: readonly SecurityGroup[]): Promise<void> {
  const ids = new Set(doomed.map(({ GroupId }) => GroupId))
  const gone = ignoring('.NotFound')
  for (const { GroupId, IpPermissions = [], IpPermissionsEgress = [] } of doomed) {
    const links = (permissions: IpPermission[]) =>
      permissions.flatMap(({ IpProtocol, FromPort, ToPort, UserIdGroupPairs = [] }) =>
        UserIdGroupPairs.filter((pair) => pair.GroupId !== GroupId && ids.has(pair.GroupId)).map((pair) => ({
          IpProtocol,
          FromPort,
          ToPort,
          UserIdGroupPairs: [{ GroupId: pair.GroupId }],
        })),
      )
    const [inbound, outbound] = [links(IpPermissions), links(IpPermissionsEgress)]
    if (inbound.length > 0) {
      await ec2.call('RevokeSecurityGroupIngress', { GroupId, IpPermissions: inbound }).catch(gone)
    }
    if (outbound.length > 0) {
      await ec2.call('RevokeSecurityGroupEgress', { GroupId, IpPermissions: outbound }).catch(gone)
    }
  }
}
