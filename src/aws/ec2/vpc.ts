import type { Vpc } from '@aws-sdk/client-ec2'
import { contentsOfVpc } from './blockers.ts'
import { type Ec2Kind, ec2Kind } from './kind.ts'

export const vpcs: Ec2Kind<Vpc> = ec2Kind<Vpc>({
  label: 'VPC',
  type: 'vpc',
  idPrefix: 'vpc',
  idFilter: 'vpc-id',
  idOf: ({ VpcId = '' }) => VpcId,
  list: (ec2, Filters) => ec2.list('DescribeVpcs', { Filters }, (page) => page.Vpcs),
  dependsOn: () => [],
  blockers: (session, { VpcId = '' }) => contentsOfVpc(session, VpcId),
  remove: (ec2, { VpcId }) => ec2.call('DeleteVpc', { VpcId }),
})
