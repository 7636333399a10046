import type { Route } from '@aws-sdk/client-ec2'
import { routeTables } from '../../../../aws/ec2/route-table.ts'
import { awsModule } from '../../aws-module.ts'
import { snakeCase } from '../../results.ts'
import { filters } from '../../shared-params.ts'
import { listedFields, listResources } from '../listing.ts'

const routeFields = (route: Route) => ({
  ...snakeCase(route),
  destination_cidr_block: route.DestinationCidrBlock ?? null,
  gateway_id: route.GatewayId ?? null,
  instance_id: route.InstanceId ?? null,
  network_interface_id: route.NetworkInterfaceId ?? null,
  interface_id: route.NetworkInterfaceId ?? null,
})

export const ec2VpcRouteTableInfo = awsModule({
  name: 'ec2_vpc_route_table_info',
  aliases: ['ec2_vpc_route_table_facts'],
  summary: 'List route tables.',
  manages: [],
  params: { filters: filters().default([]) },
  async run(aws, args) {
    const found = await listResources(aws, routeTables, args.filters)
    const shown = found.map((table) => ({
      ...listedFields(table),
      id: table.RouteTableId,
      routes: table.Routes?.map(routeFields),
      associations: table.Associations?.map((each) => ({ ...snakeCase(each), id: each.RouteTableAssociationId })),
    }))
    return { changed: false, route_tables: shown }
  },
})
