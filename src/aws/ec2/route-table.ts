import type { RouteTable } from '@aws-sdk/client-ec2'
import { ignoring } from '../runtime/errors.ts'
import type { Kind } from './kind.ts'

export const routeTables: Kind<RouteTable> = {
  label: 'route table',
  type: 'route-table',
  idPrefix: 'rtb',
  idFilter: 'route-table-id',
  idOf: ({ RouteTableId = '' }) => RouteTableId,
  list: (ec2, Filters) => ec2.list('DescribeRouteTables', { Filters }, (page) => page.RouteTables),
  async remove(ec2, { RouteTableId, Associations = [] }) {
    for (const { RouteTableAssociationId: AssociationId } of Associations.filter(({ Main }) => !Main)) {
      await ec2.call('DisassociateRouteTable', { AssociationId }).catch(ignoring('.NotFound'))
    }
    await ec2.call('DeleteRouteTable', { RouteTableId })
  },
}
