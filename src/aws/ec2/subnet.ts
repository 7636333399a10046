import type { Subnet } from '@aws-sdk/client-ec2'
import { goesBefore } from '../resource-kind.ts'
import { interfacesWith } from './blockers.ts'
import { type Ec2Kind, ec2Kind } from './kind.ts'
import { vpcs } from './vpc.ts'

export const subnets: Ec2Kind<Subnet> = ec2Kind<Subnet>({
  label: 'subnet',
  type: 'subnet',
  idPrefix: 'subnet',
  idFilter: 'subnet-id',
  idOf: ({ SubnetId = '' }) => SubnetId,
  list: (ec2, Filters) => ec2.list('DescribeSubnets', { Filters }, (page) => page.Subnets),
  dependsOn: () => [goesBefore(vpcs)],
  blockers: (session, { SubnetId }) => interfacesWith(session, { 'subnet-id': SubnetId }),
  remove: (ec2, { SubnetId }) => ec2.call('DeleteSubnet', { SubnetId }),
})
