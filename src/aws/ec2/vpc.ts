import type { Vpc } from '@aws-sdk/client-ec2'
import type { Kind } from './kind.ts'

export const vpcs: Kind<Vpc> = {
  label: 'VPC',
  type: 'vpc',
  idPrefix: 'vpc',
  idFilter: 'vpc-id',
  idOf: ({ VpcId = '' }) => VpcId,
  list: (ec2, Filters) => ec2.list('DescribeVpcs', { Filters }, (page) => page.Vpcs),
  async remove(ec2, { VpcId }) {
    await ec2.call('DeleteVpc', { VpcId })
  },
}
