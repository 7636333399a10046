import type { CreateRouteRequest, Route, RouteTable } from '@aws-sdk/client-ec2'
import { routeTables } from '../../../../aws/ec2/route-table.ts'
import { MusterError } from '../../../../core/errors.ts'
import { record, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import type { Aws } from '../../aws-module.ts'
import type { Adjustment } from '../../converge.ts'
import { refuseUnlessOurs } from '../../lifecycle.ts'
import { canonicalBlock, isIpv6 } from '../cidr.ts'
import { gatewayOfVpc } from './ec2-vpc-igw.ts'

const TARGET_FIELDS = {
  gateway_id: 'GatewayId',
  instance_id: 'InstanceId',
  network_interface_id: 'NetworkInterfaceId',
  nat_gateway_id: 'NatGatewayId',
  transit_gateway_id: 'TransitGatewayId',
  vpc_peering_connection_id: 'VpcPeeringConnectionId',
  egress_only_internet_gateway_id: 'EgressOnlyInternetGatewayId',
  carrier_gateway_id: 'CarrierGatewayId',
  local_gateway_id: 'LocalGatewayId',
  vpc_endpoint_id: 'VpcEndpointId',
} as const satisfies Record<string, keyof CreateRouteRequest>
type TargetParam = keyof typeof TARGET_FIELDS
type TargetField = (typeof TARGET_FIELDS)[TargetParam]

/** Playbooks give all of these as `gateway_id`. */
const FIELD_BY_PREFIX = new Map<string, TargetField>([
  ['nat', 'NatGatewayId'],
  ['tgw', 'TransitGatewayId'],
  ['cagw', 'CarrierGatewayId'],
  ['eigw', 'EgressOnlyInternetGatewayId'],
  ['vpce', 'VpcEndpointId'],
])

export interface WantedRoute {
  readonly destination: string
  readonly field: TargetField
  readonly target: string
}

const TARGET_PARAMS = Object.keys(TARGET_FIELDS) as TargetParam[]
const targetParams = Object.fromEntries(TARGET_PARAMS.map((name) => [name, text()])) as Record<
  TargetParam,
  ReturnType<typeof text>
>

export const route = () =>
  record({
    dest: text()
      .required()
      .aliases('destination_cidr_block', 'destination_ipv6_cidr_block', 'destination_prefix_list_id'),
    ...targetParams,
    network_interface_id: text().aliases('interface_id'),
  }).map((given, name): WantedRoute => {
    const destination = given.dest.startsWith('pl-') ? given.dest : canonicalBlock(given.dest)
    if (!destination) {
      throw new ParameterError(name, `the route's dest "${given.dest}" is not a block such as 0.0.0.0/0`)
    }
    const [param, second] = TARGET_PARAMS.filter((each) => given[each])
    const target = param && given[param]
    if (!target || second) {
      throw new ParameterError(
        name,
        `the route to ${destination} needs exactly one target`,
        `Give one of ${TARGET_PARAMS.join(', ')}.`,
      )
    }
    const byPrefix = param === 'gateway_id' ? FIELD_BY_PREFIX.get(target.split('-')[0] ?? '') : undefined
    return { destination, target, field: byPrefix ?? TARGET_FIELDS[param] }
  })

/** `gateway_id: igw` stands for the VPC's internet gateway. */
export async function resolveRoutes(aws: Aws, vpcId: string, routes: readonly WantedRoute[]): Promise<WantedRoute[]> {
  const isShort = ({ field, target }: WantedRoute) => field === 'GatewayId' && target.toLowerCase() === 'igw'
  if (!routes.some(isShort)) return [...routes]
  const target = (await gatewayOfVpc(aws, vpcId))?.InternetGatewayId
  if (!target) {
    throw new MusterError(`VPC ${vpcId} has no internet gateway`, { hint: 'Add an ec2_vpc_igw task before this one.' })
  }
  return routes.map((each) => (isShort(each) ? { ...each, target } : each))
}

function destinationFields(destination: string) {
  if (destination.startsWith('pl-')) return { DestinationPrefixListId: destination }
  return isIpv6(destination) ? { DestinationIpv6CidrBlock: destination } : { DestinationCidrBlock: destination }
}

export const routeFields = ({ destination, field, target }: WantedRoute) => ({
  ...destinationFields(destination),
  [field]: target,
})

const destinationOf = (found: Route) =>
  found.DestinationCidrBlock ?? found.DestinationIpv6CidrBlock ?? found.DestinationPrefixListId ?? ''

/** Local, propagated and gateway-endpoint routes are EC2's to manage. */
const isPurgeable = ({ GatewayId = '', Origin = 'CreateRoute', DestinationPrefixListId }: Route) =>
  Origin === 'CreateRoute' && GatewayId !== 'local' && !(DestinationPrefixListId && GatewayId.startsWith('vpce-'))

export function routeAdjustments(
  aws: Aws,
  table: RouteTable,
  wanted: readonly WantedRoute[],
  purge: boolean,
): Adjustment[] {
  const { ec2 } = aws
  const { RouteTableId, Routes = [] } = table
  const stale = Routes.filter(isPurgeable)
    .map(destinationOf)
    .filter((each) => purge && !wanted.some(({ destination }) => destination === each))
  const removals = stale.map((destination) => ({
    what: `remove the route to ${destination}`,
    purges: true,
    apply: () => ec2.call('DeleteRoute', { RouteTableId, ...destinationFields(destination) }),
  }))
  const additions = wanted.flatMap((each): Adjustment[] => {
    const what = `route ${each.destination} to ${each.target}`
    const input = { RouteTableId, ...routeFields(each) }
    const present = Routes.find(
      (found) => destinationOf(found) === each.destination && found.Origin !== 'EnableVgwRoutePropagation',
    )
    if (!present) return [{ what, apply: () => ec2.call('CreateRoute', input) }]
    if (Object.values(present).includes(each.target)) return []
    refuseUnlessOurs(aws, routeTables, table, `change its route to ${each.destination}`)
    return [{ what, apply: () => ec2.call('ReplaceRoute', input) }]
  })
  return [...additions, ...removals]
}
