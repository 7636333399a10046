// The modules that list one kind of resource.

import type { Filter, Route } from '@aws-sdk/client-ec2'
import { exactly } from '../../../aws/filters.ts'
import { addresses } from '../../../aws/kinds/address.ts'
import { internetGateways } from '../../../aws/kinds/internet-gateway.ts'
import { keyPairs } from '../../../aws/kinds/key-pair.ts'
import type { Kind } from '../../../aws/kinds/kind.ts'
import { routeTables } from '../../../aws/kinds/route-table.ts'
import { securityGroups } from '../../../aws/kinds/security-group.ts'
import { subnets } from '../../../aws/kinds/subnet.ts'
import { volumes } from '../../../aws/kinds/volume.ts'
import { vpcs } from '../../../aws/kinds/vpc.ts'
import { type Tagged, tagsOf } from '../../../aws/tags.ts'
import { unlessEmpty } from '../../../core/lists.ts'
import { boolean, listOf, text } from '../../params.ts'
import { type Aws, awsModule } from '../aws-module.ts'
import { planned } from '../named.ts'
import { dnsSettings } from '../network/ec2-vpc-net.ts'
import { isPlaceholder } from '../placeholders.ts'
import { resourceFields, snakeCase } from '../results.ts'
import { filters as filtersParam } from '../shared-params.ts'
import { volumeFields } from '../storage/volume-fields.ts'

const filters = filtersParam().default([])
const ids = () => listOf(text()).default([])
const fieldsOf = (resource: Tagged) => resourceFields(resource, 'all tags')

/** Ids go in a filter, so one that does not exist is merely missing from the list. */
async function list<T extends Tagged>(aws: Aws, kind: Kind<T>, given: readonly Filter[], wantedIds: string[] = []) {
  const all = [...given, ...exactly({ [kind.idFilter]: unlessEmpty(wantedIds) })]
  const found = await kind.list(aws.ec2, all)
  const unmade = all.flatMap(({ Values = [] }) => Values.filter(isPlaceholder))
  if (unmade.length === 0) return found
  aws.task.warn('this task asks about something that does not exist yet, so its result cannot be known in advance')
  const isAskedFor = (resource: T) => Object.values(resource).some((value) => unmade.includes(value))
  return [...found, ...planned(aws, kind).filter(isAskedFor)]
}

export const ec2VpcNetInfo = awsModule({
  name: 'ec2_vpc_net_info',
  aliases: ['ec2_vpc_net_facts'],
  summary: 'List VPCs.',
  params: { vpc_ids: ids(), filters },
  async run(aws, args) {
    const described = (await list(aws, vpcs, args.filters, args.vpc_ids)).map(async (vpc) => {
      const { support, hostnames } = await dnsSettings(aws.ec2, vpc.VpcId)
      return { ...fieldsOf(vpc), id: vpc.VpcId, enable_dns_support: support, enable_dns_hostnames: hostnames }
    })
    return { changed: false, vpcs: await Promise.all(described) }
  },
})

export const ec2VpcSubnetInfo = awsModule({
  name: 'ec2_vpc_subnet_info',
  aliases: ['ec2_vpc_subnet_facts'],
  summary: 'List subnets.',
  params: { subnet_ids: ids().aliases('subnet_id'), filters },
  async run(aws, args) {
    const found = await list(aws, subnets, args.filters, args.subnet_ids)
    return { changed: false, subnets: found.map((subnet) => ({ ...fieldsOf(subnet), id: subnet.SubnetId })) }
  },
})

export const ec2VpcIgwInfo = awsModule({
  name: 'ec2_vpc_igw_info',
  aliases: ['ec2_vpc_igw_facts'],
  summary: 'List internet gateways.',
  params: {
    internet_gateway_ids: ids(),
    filters,
    convert_tags: boolean().default(true).describe('Give tags as a dictionary, and not as a list of keys and values.'),
  },
  async run(aws, args) {
    const found = await list(aws, internetGateways, args.filters, args.internet_gateway_ids)
    const shown = found.map(({ InternetGatewayId, Attachments = [], Tags = [] }) => ({
      InternetGatewayId,
      Attachments,
      Tags,
    }))
    return { changed: false, internet_gateways: shown.map(args.convert_tags ? fieldsOf : snakeCase) }
  },
})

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
  params: { filters },
  async run(aws, args) {
    const found = await list(aws, routeTables, args.filters)
    const shown = found.map((table) => ({
      ...fieldsOf(table),
      id: table.RouteTableId,
      routes: table.Routes?.map(routeFields),
      associations: table.Associations?.map((each) => ({ ...snakeCase(each), id: each.RouteTableAssociationId })),
    }))
    return { changed: false, route_tables: shown }
  },
})

export const ec2EipInfo = awsModule({
  name: 'ec2_eip_info',
  aliases: ['ec2_eip_facts'],
  summary: 'List Elastic IPs.',
  params: { filters },
  run: async (aws, args) => ({ changed: false, addresses: (await list(aws, addresses, args.filters)).map(fieldsOf) }),
})

export const ec2VolInfo = awsModule({
  name: 'ec2_vol_info',
  aliases: ['ec2_vol_facts'],
  summary: 'List EBS volumes.',
  params: { filters },
  async run(aws, args) {
    const found = await list(aws, volumes, args.filters)
    const shown = found.map((each) => ({
      ...volumeFields(each),
      region: aws.ec2.region,
      throughput: each.Throughput,
      tags: tagsOf(each),
    }))
    return { changed: false, volumes: shown }
  },
})

export const ec2SecurityGroupInfo = awsModule({
  name: 'ec2_security_group_info',
  aliases: ['ec2_group_info', 'ec2_group_facts'],
  summary: 'List security groups.',
  params: { filters },
  run: async (aws, args) => ({
    changed: false,
    security_groups: (await list(aws, securityGroups, args.filters)).map(fieldsOf),
  }),
})

export const ec2KeyInfo = awsModule({
  name: 'ec2_key_info',
  summary: 'List key pairs.',
  params: { names: ids(), ids: ids(), filters, include_public_key: boolean().default(false) },
  async run(aws, args) {
    const named = exactly({ 'key-name': unlessEmpty(args.names) })
    const found = await list(aws, keyPairs, [...args.filters, ...named], args.ids)
    const shown = found.map(({ PublicKey, ...pair }) => ({
      ...fieldsOf(pair),
      public_key: args.include_public_key ? PublicKey : undefined,
    }))
    return { changed: false, keypairs: shown }
  },
})
