import type { RouteTable } from '@aws-sdk/client-ec2'
import { goesBefore, uses } from '../resource-kind.ts'
import { ignoring } from '../runtime/errors.ts'
import { type Ec2Kind, ec2Kind } from './kind.ts'
import { natGateways } from './nat-gateway.ts'
import { vpcs } from './vpc.ts'

export const routeTables: Ec2Kind<RouteTable> = ec2Kind<RouteTable>({
  label: 'route table',
  type: 'route-table',
  idPrefix: 'rtb',
  idFilter: 'route-table-id',
  idOf: ({ RouteTableId = '' }) => RouteTableId,
  list: (ec2, Filters) => ec2.list('DescribeRouteTables', { Filters }, (page) => page.RouteTables),
  dependsOn: () => [
    uses(natGateways, ({ Routes = [] }) => Routes.map(({ NatGatewayId }) => NatGatewayId)),
    goesBefore(vpcs),
  ],
  knownAs: ({ Associations = [] }) => Associations.map(({ SubnetId }) => SubnetId),
  displacesOthers: true,
  async remove(ec2, { RouteTableId, Associations = [] }) {
    for (const { RouteTableAssociationId: AssociationId } of Associations.filter(({ Main }) => !Main)) {
      await ec2.call('DisassociateRouteTable', { AssociationId }).catch(ignoring('.NotFound'))
    }
    await ec2.call('DeleteRouteTable', { RouteTableId })
  },
})
