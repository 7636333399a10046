import type { SecurityGroup } from '@aws-sdk/client-ec2'
import type { Kind } from './kind.ts'

export const securityGroups: Kind<SecurityGroup> = {
  label: 'security group',
  type: 'security-group',
  idPrefix: 'sg',
  idFilter: 'group-id',
  idOf: ({ GroupId = '' }) => GroupId,
  list: (ec2, Filters) => ec2.list('DescribeSecurityGroups', { Filters }, (page) => page.SecurityGroups),
  async remove(ec2, { GroupId }) {
    await ec2.call('DeleteSecurityGroup', { GroupId })
  },
}
