import { ec2Service } from '../../../aws/ec2/service.ts'
import { type Dict, type Fields, toDict, type Value } from '../../../core/value.ts'
import { toText } from '../../../python/text.ts'
import { defineModule, type Module } from '../../sdk/module.ts'
import { boolean, integer, listOf, oneOf, record, refused, text } from '../../sdk/params.ts'
import { accessOf, accessParams } from '../aws-module.ts'
import { ipv4Block } from '../ec2/cidr.ts'
import { ec2VpcIgw } from '../ec2/network/ec2-vpc-igw.ts'
import { ec2VpcNet } from '../ec2/network/ec2-vpc-net.ts'
import { ec2VpcRouteTable } from '../ec2/network/ec2-vpc-route-table.ts'
import { ec2VpcSubnet } from '../ec2/network/ec2-vpc-subnet.ts'
import { tags } from '../shared-params.ts'

const subnetParams = { cidr: ipv4Block().required(), az: text(), resource_tags: tags() }
const routeParams = { dest: text().required(), gw: text().required() }
const tableParams = {
  subnets: listOf(text()).default([]),
  routes: listOf(record(routeParams)).default([]),
  resource_tags: tags(),
}

/** The key under which ec2_vpc_route_table takes a route's target. */
function targetKey(gw: string): string {
  if (gw.startsWith('i-')) return 'instance_id'
  if (gw.startsWith('eni-')) return 'network_interface_id'
  return gw.startsWith('pcx-') ? 'vpc_peering_connection_id' : 'gateway_id'
}

const field = (result: Value | undefined, key: string) => (result instanceof Map ? result.get(key) : undefined) ?? null

export const oldEc2Vpc = defineModule({
  name: 'ec2_vpc',
  collections: ['amazon.aws', 'community.aws'],
  defaultsGroup: 'aws',
  leavesHostAlone: true,
  summary: 'Make a VPC with its subnets, internet gateway and route tables, as Ansible did before 2.5.',
  manages: [ec2VpcNet, ec2VpcSubnet, ec2VpcIgw, ec2VpcRouteTable].flatMap(({ manages = [] }) => manages),
  notes: [
    'It removes nothing: a subnet, gateway or route table that the task no longer names stays.',
    'The VPC is found again by its `Name` tag and block, and a route table by its tags. One with no `Name` is given one.',
  ],
  params: {
    cidr_block: ipv4Block().required(),
    resource_tags: tags(),
    instance_tenancy: oneOf('default', 'dedicated').default('default'),
    dns_support: boolean().default(true),
    dns_hostnames: boolean().default(true),
    subnets: listOf(record(subnetParams)).default([]),
    internet_gateway: boolean().default(false),
    route_tables: listOf(record(tableParams)).default([]),
    wait: boolean().describe('muster always waits.'),
    wait_timeout: integer().default(300),
    vpc_id: refused('Use ec2_vpc_net, ec2_vpc_subnet and their kin for a VPC that you know by its id.'),
    state: refused('Remove a stack with "muster down", or a VPC with ec2_vpc_net.', 'present'),
    ...accessParams,
  },

  async run(args, task) {
    const access = Object.entries(args).filter(([name]) => name in accessParams)
    let changed = false
    async function ensure(module: Module, wanted: Fields): Promise<Dict> {
      const given = toDict({ ...Object.fromEntries(access), purge_tags: false, ...wanted })
      const result = toDict((await module.run(given, task)).fields)
      changed ||= result.get('changed') === true
      return result
    }

    const { cidr_block, resource_tags, dns_support, dns_hostnames, wait_timeout } = args
    const name = resource_tags?.get('Name') ?? cidr_block
    const network = { name, cidr_block, tags: new Map(resource_tags), dns_support, dns_hostnames }
    const vpc = field(await ensure(ec2VpcNet, { ...network, tenancy: args.instance_tenancy }), 'vpc')
    const vpc_id = toText(field(vpc, 'id'))
    const subnets = []
    for (const { cidr, az, resource_tags } of args.subnets) {
      const tags = new Map(resource_tags)
      const made = field(await ensure(ec2VpcSubnet, { vpc_id, cidr, az, tags, wait_timeout }), 'subnet')
      subnets.push({ id: field(made, 'id'), cidr, az: field(made, 'availability_zone'), resource_tags: tags })
    }
    const igw_id = args.internet_gateway ? field(await ensure(ec2VpcIgw, { vpc_id }), 'gateway_id') : null
    for (const [index, table] of args.route_tables.entries()) {
      const tags = new Map([['Name', `${name}-routes-${index + 1}`], ...(table.resource_tags ?? [])])
      const routes = table.routes.map(({ dest, gw }) => ({ dest, [targetKey(gw)]: gw }))
      await ensure(ec2VpcRouteTable, { vpc_id, tags, subnets: table.subnets, routes })
    }
    const { region } = await task.cloud.connect(ec2Service, accessOf(args, task.environment))
    return { fields: { changed, vpc_id, vpc: new Map(vpc as Dict).set('region', region), subnets, igw_id } }
  },
})
