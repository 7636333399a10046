// The part of a stack file's expansion that makes the stack's own VPC.

import ipaddr from 'ipaddr.js'
import { TAG } from '../../core/ownership.ts'
import { Template } from '../../core/value.ts'
import type { Network } from './network.ts'
import { check, orElse } from './parts.ts'
import type { Group, StackFile } from './read.ts'
import type { Written } from './write.ts'
import { from, jinja } from './write.ts'

type Declared = NonNullable<StackFile['network']>

const LETTERS = [...'abcdefgh']

/** The VPC's sixteenths, by a zone's letter, so that a subnet keeps its block whatever zones come and go. */
function blocksOf(cidr: string, side: 'public' | 'private'): Record<string, string> {
  const [address, length] = ipaddr.IPv4.parseCIDR(cidr)
  const first = address.octets.reduce((sum, octet) => sum * 256 + octet)
  const blockAt = (index: number) => {
    const start = first + index * 2 ** (28 - length)
    return `${[24, 16, 8, 0].map((shift) => (start >>> shift) & 255).join('.')}/${length + 4}`
  }
  return Object.fromEntries(
    LETTERS.map((letter, index) => [letter, blockAt(index + (side === 'public' ? 0 : LETTERS.length))]),
  )
}

export function ownNetwork(stackFile: StackFile, { cidr, zones }: Declared, stack: string): Network {
  const { groups } = stackFile
  const at = stackFile.positionOf('network')
  const name = `muster/${stack}`
  const vpc_id = jinja('stack_network.vpc.id')
  const idsOf = (side: string, filter = '') =>
    `stack_${side}.results | map(attribute='subnet')${filter} | map(attribute='id') | list`

  const subnets = (side: 'public' | 'private') => ({
    name: `Make the ${side} subnets`,
    ec2_vpc_subnet: {
      ...{ vpc_id, cidr: jinja('stack_blocks[item[-1]]'), az: jinja('item'), map_public: side === 'public' },
      ...{ tags: { Name: new Template(`${name}/${side}-{{ item[-1] }}`) }, purge_tags: false },
    },
    vars: { stack_blocks: blocksOf(cidr, side) },
    loop: jinja('stack_network_zones'),
    register: `stack_${side}`,
  })
  const routes = (side: string, target: object) => ({
    name: `Route the ${side} subnets to the internet`,
    ec2_vpc_route_table: {
      ...{
        vpc_id,
        tags: { Name: `${name}/${side}` },
        subnets: jinja(idsOf(side)),
        routes: [{ dest: '0.0.0.0/0', ...target }],
      },
      // A subnet of a dropped zone still has hosts, and a peering is not the file's to take away.
      ...{ purge_subnets: false, purge_routes: false, purge_tags: false },
    },
  })
  const privateSide = [
    {
      name: 'Make a NAT gateway',
      ec2_vpc_nat_gateway: {
        ...{ subnet_id: jinja('stack_public.results[0].subnet.id'), tags: { Name: name }, purge_tags: false },
        ...{ wait: true, wait_timeout: 900 },
      },
      register: 'stack_nat',
    },
    subnets('private'),
    routes('private', { nat_gateway_id: jinja('stack_nat.nat_gateway_id') }),
  ]
  const tasks = [
    { name: 'Make the network', ec2_vpc_net: { name, cidr_block: cidr }, register: 'stack_network' },
    { name: 'Join it to the internet', ec2_vpc_igw: { vpc_id, tags: { Name: name }, purge_tags: false } },
    subnets('public'),
    routes('public', { gateway_id: 'igw' }),
    ...(groups.some(({ isPrivate }) => isPrivate) ? privateSide : []),
  ]
  return {
    groups,
    at,
    checks: checksOf(stackFile, { cidr, zones }, stack),
    tasks: tasks.map((task) => from(at, task as object & Written)),
    vpcId: vpc_id,
    isDefault: false,
    subnetsOf: (group: Group) =>
      jinja(
        idsOf(
          group.isPrivate ? 'private' : 'public',
          group.settings.has('zones') ? ` | selectattr('availability_zone', 'in', ${zonesOf(group)})` : '',
        ),
      ),
    balancerSubnets: jinja(idsOf('public')),
  }
}

const zonesOf = ({ name }: Group) =>
  `([${orElse(`stack_groups['${name}'].network_zones`, 'stack_network_zones')}] | flatten)`

function checksOf({ groups, positionOf }: StackFile, { cidr, zones }: Declared, stack: string): Written[] {
  const at = positionOf('network')
  const all =
    "stack_zones.availability_zones | selectattr('zone_type', 'eq', 'availability-zone') | map(attribute='zone_name') | sort"
  const [chosen, isPossible] =
    typeof zones === 'number'
      ? [jinja(`(${all})[:${zones}]`), `stack_network_zones | length == ${zones}`]
      : [zones.toSorted(), `stack_network_zones is subset(${all})`]
  const filters = { [`tag:${TAG.stack}`]: stack, 'tag:Name': `muster/${stack}` }
  return [
    from(at, { name: 'Choose the zones', set_fact: { stack_network_zones: chosen } }),
    check(at, 'Check the zones', isPossible, "this region's zones are ", `${all} | join(', ')`),
    ...groups
      .filter(({ settings }) => settings.has('zones'))
      .map((group) =>
        check(
          group.positions.get('zones'),
          `Check the zones of ${group.name}`,
          `${zonesOf(group)} is subset(stack_network_zones)`,
          "the network's zones are ",
          "stack_network_zones | join(', ')",
        ),
      ),
    from(at, { name: 'Find the network', ec2_vpc_net_info: { filters }, register: 'stack_former' }),
    check(
      at,
      "Check the network's cidr",
      `stack_former.vpcs | rejectattr('cidr_block', 'eq', '${cidr}') | length == 0`,
      'the cidr cannot change while the stack is up. Put it back: it is ',
      'stack_former.vpcs[0].cidr_block',
    ),
  ]
}
