import type { IpPermission, SecurityGroup } from '@aws-sdk/client-ec2'
import { goesBefore, uses } from '../resource-kind.ts'
import { ignoring } from '../runtime/errors.ts'
import { interfacesWith } from './blockers.ts'
import { type Ec2Kind, ec2Kind } from './kind.ts'
import { type Ec2, ec2Service } from './service.ts'
import { vpcs } from './vpc.ts'

export const securityGroups: Ec2Kind<SecurityGroup> = ec2Kind<SecurityGroup>({
  label: 'security group',
  topic: 'access',
  type: 'security-group',
  idPrefix: 'sg',
  idFilter: 'group-id',
  idOf: ({ GroupId = '' }) => GroupId,
  list: (ec2, Filters) => ec2.list('DescribeSecurityGroups', { Filters }, (page) => page.SecurityGroups),
  nameOf: ({ GroupName }) => GroupName,
  dependsOn: () => [uses(securityGroups, groupsNamedBy), goesBefore(vpcs)],
  listEveryones: (session) => securityGroups.list(session.api(ec2Service), []),
  explainUse: ([group]) => `a rule of the security group ${group?.GroupName} (${group?.GroupId}) names it`,
  unlink: (session, doomed) => revokeRulesBetween(session.api(ec2Service), doomed),
  blockers: (session, { GroupId }) => interfacesWith(session, { 'group-id': GroupId }),
  remove: (ec2, { GroupId }) => ec2.call('DeleteSecurityGroup', { GroupId }),
})

const groupsNamedBy = ({ IpPermissions = [], IpPermissionsEgress = [] }: SecurityGroup): string[] =>
  [...IpPermissions, ...IpPermissionsEgress].flatMap(({ UserIdGroupPairs = [] }) =>
    UserIdGroupPairs.flatMap(({ GroupId }) => GroupId ?? []),
  )

/** Groups that name each other can't be deleted in any order, so those rules go first. */
async function revokeRulesBetween(ec2: Ec2, doomed: readonly SecurityGroup[]): Promise<void> {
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
