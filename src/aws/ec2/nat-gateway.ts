import type { NatGateway } from '@aws-sdk/client-ec2'
import { uses } from '../resource-kind.ts'
import { addresses } from './address.ts'
import { internetGateways } from './internet-gateway.ts'
import { type Ec2Kind, ec2Kind } from './kind.ts'
import { ec2Service } from './service.ts'
import { subnets } from './subnet.ts'
import { vpcs } from './vpc.ts'

export const allocationIdsOf = ({ NatGatewayAddresses = [] }: NatGateway): string[] =>
  NatGatewayAddresses.flatMap(({ AllocationId }) => AllocationId ?? [])

export const natGateways: Ec2Kind<NatGateway> = ec2Kind<NatGateway>({
  label: 'NAT gateway',
  type: 'natgateway',
  idPrefix: 'nat',
  idFilter: 'nat-gateway-id',
  idOf: ({ NatGatewayId = '' }) => NatGatewayId,
  list: (ec2, Filter) => ec2.list('DescribeNatGateways', { Filter }, (page) => page.NatGateways),
  // One that failed holds nothing and costs nothing, and EC2 removes it.
  status: ({ State }) =>
    State === 'available' ? 'ready' : State === 'pending' || State === 'deleting' ? State : 'gone',
  dependsOn: () => [
    uses(addresses, allocationIdsOf),
    uses(subnets, ({ SubnetId }) => [SubnetId]),
    uses(internetGateways, ({ VpcId, ConnectivityType }) => (ConnectivityType === 'private' ? [] : [VpcId])),
    uses(vpcs, ({ VpcId }) => [VpcId]),
  ],
  listEveryones: (session) => natGateways.list(session.api(ec2Service), []),
  async remove(ec2, { NatGatewayId, State }) {
    if (State !== 'deleting') await ec2.call('DeleteNatGateway', { NatGatewayId })
  },
  removalSeconds: 900,
})
