import type { Subnet } from '@aws-sdk/client-ec2'
import type { Kind } from './kind.ts'

export const subnets: Kind<Subnet> = {
  label: 'subnet',
  type: 'subnet',
  idPrefix: 'subnet',
  idFilter: 'subnet-id',
  idOf: ({ SubnetId = '' }) => SubnetId,
  list: (ec2, Filters) => ec2.list('DescribeSubnets', { Filters }, (page) => page.Subnets),
  async remove(ec2, { SubnetId }) {
    await ec2.call('DeleteSubnet', { SubnetId })
  },
}
