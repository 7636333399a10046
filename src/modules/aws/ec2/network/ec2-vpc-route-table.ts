import type { RouteTable } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { routeTables } from '../../../../aws/ec2/route-table.ts'
import { placeholderId } from '../../../../aws/placeholders.ts'
import { type Tags, tagOf } from '../../../../aws/tags.ts'
import { MusterError } from '../../../../core/errors.ts'
import { type Arguments, boolean, listOf, oneOf, refused, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { type Aws, awsModule } from '../../aws-module.ts'
import { converge } from '../../converge.ts'
import { findInSlot, onlyMatch, refuseEmpty, requireOneOf, taskSlot } from '../../identity.ts'
import { remove } from '../../lifecycle.ts'
import { findNamed, nameOf, planned, requireNamed } from '../../named.ts'
import { resourceFields } from '../../results.ts'
import { tagParams } from '../../shared-params.ts'
import {
  type Associations,
  associationAdjustments,
  presentAssociations,
  resolveSubnets,
  targetFields,
} from './associations.ts'
import { resolveRoutes, route, routeAdjustments, routeFields, type WantedRoute } from './routes.ts'

const params = {
  vpc_id: text(),
  lookup: oneOf('tag', 'id').default('tag'),
  route_table_id: text(),
  routes: listOf(route()).default([]),
  purge_routes: boolean().default(true),
  subnets: listOf(text()).describe('Each by its id, its block or its Name tag.'),
  purge_subnets: boolean().default(true),
  gateway_id: text().describe('A gateway to associate, or `None` for no gateway.'),
  propagating_vgw_ids: refused('muster does not manage virtual private gateways.'),
  state: oneOf('present', 'absent').default('present'),
  ...tagParams,
}
type Args = Arguments<typeof params>

export const ec2VpcRouteTable = awsModule({
  name: 'ec2_vpc_route_table',
  summary: 'Create, change or remove a route table, with its routes and subnets.',
  manages: [routeTables],
  notes: [
    '`route_table_id` names the table whatever `lookup` says.',
    'Under `up`, a table without tags is known by its task, so a re-run does not add another.',
  ],
  params,
  prepare(args, task) {
    refuseEmpty(args, 'vpc_id', 'route_table_id')
    if (args.lookup === 'id') requireOneOf(args, 'look up by id', 'route_table_id')
    requireOneOf(args, 'find the route table', 'vpc_id', 'route_table_id')
    const twice = args.routes.find(
      (each, index) => args.routes.findIndex(({ destination }) => destination === each.destination) < index,
    )
    if (twice) throw new ParameterError('routes', `routes has two routes to ${twice.destination}`)
    if (args.route_table_id) return args.route_table_id
    if (args.tags?.size) return `${spell(args.tags)} in ${args.vpc_id}`
    if (args.state === 'absent') {
      throw new ParameterError('tags', 'tags or route_table_id is needed to say which route table to remove')
    }
    return `${taskSlot(task)} in ${args.vpc_id}`
  },

  async run(aws, args, slot) {
    const found = await find(aws, args, slot)
    if (found && args.vpc_id && found.VpcId !== args.vpc_id) {
      throw new MusterError(`route table ${found.RouteTableId} is in ${found.VpcId}, not in ${args.vpc_id}`)
    }
    if (args.state === 'absent') {
      if (found?.Associations?.some(({ Main }) => Main)) {
        throw new MusterError(
          `${found.RouteTableId} is the main route table of ${found.VpcId}, and goes only with that VPC`,
        )
      }
      if (found) await remove(aws, routeTables, found, nameOf(routeTables, found))
      return { changed: found !== undefined }
    }
    // Everything is looked up first, so that a misspelt subnet leaves no empty table behind.
    const VpcId = found?.VpcId ?? args.vpc_id ?? ''
    const routes = await resolveRoutes(aws, VpcId, args.routes)
    const associations = await associationsFor(aws, args, VpcId, found)
    const { changed, resource } = await converge(aws, routeTables, found, {
      name: args.tags?.get('Name') ?? (found ? nameOf(routeTables, found) : aws.task.name),
      tags: args.tags,
      purgeTags: args.purge_tags,
      adjustments: (table) => [
        ...routeAdjustments(aws, table, routes, args.purge_routes),
        ...associationAdjustments(aws, table, associations),
      ],
      creation: () => ({
        slot,
        details: routes.map(({ destination, target }) => `${destination} to ${target}`),
        find: () => find(aws, args, slot),
        send: async (tags) =>
          (await aws.ec2.call('CreateRouteTable', { VpcId, TagSpecifications: routeTables.tagSpecifications(tags) }))
            .RouteTable,
        planned: (RouteTableId, Tags) => ({ ...plannedTable(RouteTableId, routes, associations), VpcId, Tags }),
      }),
    })
    return { changed, route_table: { ...resourceFields(resource), id: resource.RouteTableId } }
  },
})

const spell = (tags: Tags) =>
  [...tags]
    .map(([key, value]) => `${key}=${value}`)
    .sort()
    .join(', ')

async function find(aws: Aws, { route_table_id: id, vpc_id, tags, state }: Args, slot: string) {
  if (id) return state === 'absent' ? findNamed(aws, routeTables, id) : requireNamed(aws, routeTables, id)
  if (!tags?.size) return findInSlot(aws, routeTables, slot)
  const listed = [...(await routeTables.list(aws.ec2, exactly({ 'vpc-id': vpc_id }))), ...planned(aws, routeTables)]
  const matches = listed.filter(
    (table) => table.VpcId === vpc_id && [...tags].every(([key, value]) => tagOf(table, key) === value),
  )
  return onlyMatch(aws, routeTables, matches, `the tags ${spell(tags)}`, state)
}

async function associationsFor(
  aws: Aws,
  args: Args,
  vpcId: string,
  found: RouteTable | undefined,
): Promise<Associations> {
  const subnets = await resolveSubnets(aws, vpcId, args.subnets ?? [])
  const gatewayId = args.gateway_id === 'None' ? undefined : args.gateway_id
  return {
    wanted: await presentAssociations(aws, vpcId, found, subnets, gatewayId),
    purgeSubnets: args.purge_subnets && args.subnets !== undefined,
    purgeGateway: args.gateway_id !== undefined,
  }
}

const plannedTable = (RouteTableId: string, routes: readonly WantedRoute[], { wanted }: Associations): RouteTable => ({
  RouteTableId,
  OwnerId: '',
  PropagatingVgws: [],
  Routes: routes.map((each) => ({ ...routeFields(each), Origin: 'CreateRoute', State: 'active' })),
  Associations: [...wanted.keys()].map((id) => ({
    ...targetFields(id),
    RouteTableId,
    RouteTableAssociationId: placeholderId('rtbassoc'),
    Main: false,
    AssociationState: { State: 'associated' },
  })),
})
