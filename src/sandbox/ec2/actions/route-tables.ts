import type { Route, RouteTableAssociation, Tag } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { canonicalCidr, canonicalIpv6Cidr } from '../cidr.ts'
import { given, inUse, invalidCombination, invalidValue } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { RouteTable, Vpc } from '../records.ts'
import type { Region } from '../region.ts'
import { newId } from '../table.ts'
import type { Handlers, Request } from './handlers.ts'
import { isAssociated } from './ipv6-blocks.ts'
import { checkRoutable, isGone } from './nat-gateways.ts'
import { tagsFor } from './tags.ts'

const FILTERS = {
  ...TAG_FILTERS,
  'route-table-id': 'RouteTableId',
  'vpc-id': 'VpcId',
  'owner-id': 'OwnerId',
  'association.main': 'Associations.Main',
  'association.subnet-id': 'Associations.SubnetId',
  'association.gateway-id': 'Associations.GatewayId',
  'association.route-table-id': 'Associations.RouteTableId',
  'association.route-table-association-id': 'Associations.RouteTableAssociationId',
  'route.destination-cidr-block': 'Routes.DestinationCidrBlock',
  'route.destination-ipv6-cidr-block': 'Routes.DestinationIpv6CidrBlock',
  'route.gateway-id': 'Routes.GatewayId',
  'route.instance-id': 'Routes.InstanceId',
  'route.nat-gateway-id': 'Routes.NatGatewayId',
  'route.origin': 'Routes.Origin',
  'route.state': 'Routes.State',
}

export const isMain = ({ Associations }: RouteTable) => Associations.some(({ Main }) => Main)

function associate(table: RouteTable, { SubnetId, GatewayId, Main = false }: RouteTableAssociation) {
  const AssociationState = { State: 'associated' } as const
  const AssociationId = newId('rtbassoc')
  table.Associations.push({
    RouteTableAssociationId: AssociationId,
    RouteTableId: table.id,
    SubnetId,
    GatewayId,
    Main,
    AssociationState,
  })
  return { AssociationId, AssociationState }
}

export function addRouteTable(
  region: Region,
  vpc: Vpc,
  { main = false, Tags = [] }: { main?: boolean; Tags?: Tag[] | undefined },
) {
  const empty = { Routes: [], Associations: [], PropagatingVgws: [] }
  const table = region.routeTables.add((id) => ({
    id,
    RouteTableId: id,
    VpcId: vpc.id,
    OwnerId: region.accountId,
    Tags,
    ...empty,
  }))
  if (main) associate(table, { Main: true })
  return table
}

/** Adds the local routes that were not replaced, and marks those whose gateway has gone. */
function view(region: Region, table: RouteTable): RouteTable {
  const { CidrBlockAssociationSet = [], Ipv6CidrBlockAssociationSet = [] } = region.vpcs.peek(table.VpcId) ?? {}
  const local = [
    ...CidrBlockAssociationSet.map(({ CidrBlock }) => ({ DestinationCidrBlock: CidrBlock })),
    ...Ipv6CidrBlockAssociationSet.filter(isAssociated).map(({ Ipv6CidrBlock }) => ({
      DestinationIpv6CidrBlock: Ipv6CidrBlock,
    })),
  ].map((destination): Route => ({ ...destination, GatewayId: 'local', Origin: 'CreateRouteTable', State: 'active' }))
  const leadsNowhere = ({ GatewayId, NatGatewayId }: Route) =>
    NatGatewayId
      ? isGone(region, NatGatewayId)
      : GatewayId?.startsWith('igw-') && region.gateways.peek(GatewayId)?.Attachments[0]?.VpcId !== table.VpcId
  const added = table.Routes.map((route): Route => ({ ...route, State: leadsNowhere(route) ? 'blackhole' : 'active' }))
  const replaced = (route: Route) => added.find((each) => destinationOf(each) === destinationOf(route)) ?? route
  return { ...table, Routes: [...new Set([...local.map(replaced), ...added])] }
}

const destinationOf = (route: Route) =>
  route.DestinationCidrBlock ?? route.DestinationIpv6CidrBlock ?? route.DestinationPrefixListId

function readDestination({ DestinationCidrBlock, DestinationIpv6CidrBlock, DestinationPrefixListId }: Route): Route {
  if (DestinationCidrBlock) return { DestinationCidrBlock: canonicalCidr(DestinationCidrBlock) }
  if (DestinationIpv6CidrBlock) return { DestinationIpv6CidrBlock: canonicalIpv6Cidr(DestinationIpv6CidrBlock) }
  return { DestinationPrefixListId: given(DestinationPrefixListId, 'DestinationCidrBlock') }
}

/** Targets of kinds that the sandbox does not keep, such as peering connections, are taken on trust. */
function readRoute(region: Region, table: RouteTable, request: Request<'CreateRoute'>): Route {
  const targets = Object.keys(request).filter((name) => !/^(Destination|RouteTableId|DryRun)/.test(name))
  if (targets.length !== 1) throw invalidCombination('A route has exactly one target')
  const route: Route = { ...request, ...readDestination(request), Origin: 'CreateRoute' }
  if (
    request.GatewayId?.startsWith('igw-') &&
    region.gateways.get(request.GatewayId).Attachments[0]?.VpcId !== table.VpcId
  ) {
    throw invalidValue(`Route table ${table.id} and gateway ${request.GatewayId} belong to different networks`)
  }
  if (request.NatGatewayId) checkRoutable(region, request.NatGatewayId, table)
  if (request.VpcEndpointId) return { ...route, GatewayId: request.VpcEndpointId }
  if (request.InstanceId) {
    return { ...route, NetworkInterfaceId: region.instances.get(request.InstanceId).interfaces[0]?.id }
  }
  if (request.NetworkInterfaceId) {
    return { ...route, InstanceId: region.interfaces.get(request.NetworkInterfaceId).instance?.id }
  }
  return route
}

function routeIndex(table: RouteTable, request: Route): number {
  const destination = destinationOf(readDestination(request))
  const index = table.Routes.findIndex((route) => destinationOf(route) === destination)
  if (index < 0) throw new ApiError('InvalidRoute.NotFound', `No route to ${destination} in ${table.id} can be changed`)
  return index
}

function findAssociation(region: Region, id: string | undefined) {
  for (const table of region.routeTables.all()) {
    const association = table.Associations.find(({ RouteTableAssociationId }) => RouteTableAssociationId === id)
    if (association) {
      return { association, remove: () => table.Associations.splice(table.Associations.indexOf(association), 1) }
    }
  }
  throw new ApiError('InvalidAssociationID.NotFound', `The association ID '${id}' does not exist`)
}

export const routeTableActions = {
  CreateRouteTable(region, request) {
    const { made } = region.tokens.once('CreateRouteTable', request, () =>
      addRouteTable(region, region.vpcs.get(request.VpcId), { Tags: tagsFor(request, 'route-table') }),
    )
    return { RouteTable: view(region, made), ClientToken: request.ClientToken }
  },

  DescribeRouteTables(region, request) {
    const ids = request.RouteTableIds
    const views = region.routeTables.select(ids).map((table) => view(region, table))
    const { items, NextToken } = page(region, request, { items: views, filters: FILTERS, ids, longestPage: 100 })
    return { RouteTables: items, NextToken }
  },

  DeleteRouteTable(region, { RouteTableId }) {
    const table = region.routeTables.get(RouteTableId)
    if (table.Associations.length) throw inUse(`The routeTable '${table.id}' has dependencies and cannot be deleted.`)
    region.routeTables.remove(table)
  },

  CreateRoute(region, request) {
    const table = region.routeTables.get(request.RouteTableId)
    const route = readRoute(region, table, request)
    if (view(region, table).Routes.some((other) => destinationOf(other) === destinationOf(route))) {
      throw new ApiError('RouteAlreadyExists', `The route identified by ${destinationOf(route)} already exists.`)
    }
    table.Routes.push(route)
    return { Return: true }
  },

  ReplaceRoute(region, request) {
    const table = region.routeTables.get(request.RouteTableId)
    const route = readRoute(region, table, request)
    const isLocal = (each: Route) => each.GatewayId === 'local' && destinationOf(each) === destinationOf(route)
    if (view(region, table).Routes.some(isLocal)) table.Routes.push({ ...route, Origin: 'CreateRouteTable' })
    else table.Routes[routeIndex(table, request)] = route
  },

  DeleteRoute(region, request) {
    const table = region.routeTables.get(request.RouteTableId)
    table.Routes.splice(routeIndex(table, request), 1)
  },

  AssociateRouteTable(region, { RouteTableId, SubnetId, GatewayId }) {
    const table = region.routeTables.get(RouteTableId)
    const vpcId = GatewayId ? region.gateways.get(GatewayId).Attachments[0]?.VpcId : region.subnets.get(SubnetId).VpcId
    if (vpcId !== table.VpcId) {
      throw invalidValue(`${table.id} and ${SubnetId ?? GatewayId} belong to different networks`)
    }
    const present = region.routeTables
      .all()
      .flatMap(({ Associations }) => Associations)
      .find((association) => (association.SubnetId ?? association.GatewayId) === (SubnetId ?? GatewayId))
    if (!present) return associate(table, { SubnetId, GatewayId })
    if (present.RouteTableId === table.id) return { ...present, AssociationId: present.RouteTableAssociationId }
    throw new ApiError(
      'Resource.AlreadyAssociated',
      `${SubnetId ?? GatewayId} is associated with ${present.RouteTableId}`,
    )
  },

  ReplaceRouteTableAssociation(region, { AssociationId, RouteTableId }) {
    const table = region.routeTables.get(RouteTableId)
    const { association, remove } = findAssociation(region, AssociationId)
    if (region.routeTables.peek(association.RouteTableId)?.VpcId !== table.VpcId) {
      throw invalidValue(`${table.id} and ${AssociationId} belong to different networks`)
    }
    remove()
    const { AssociationId: NewAssociationId, AssociationState } = associate(table, association)
    return { NewAssociationId, AssociationState }
  },

  DisassociateRouteTable(region, { AssociationId }) {
    const { association, remove } = findAssociation(region, AssociationId)
    if (association.Main) throw invalidValue(`The main association ${AssociationId} cannot be removed`)
    remove()
  },
} satisfies Handlers
