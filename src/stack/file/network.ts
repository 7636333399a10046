// The part of a stack file's expansion that finds the VPCs of its groups.

import type { Position } from '../../core/errors.ts'
import { groupBy } from '../../core/lists.ts'
import type { Template } from '../../core/value.ts'
import { repr } from '../../python/text.ts'
import { writtenText } from '../../yaml/variables.ts'
import { check } from './parts.ts'
import { isRange } from './ports.ts'
import type { Group, StackFile } from './read.ts'
import type { Written } from './write.ts'
import { expressionIn, from, jinja } from './write.ts'

/** The groups that are known to share a VPC. */
export interface Network {
  readonly groups: readonly Group[]
  readonly at: Position | undefined
  /** Tasks that fail unless it exists, or can. They come before anything is made. */
  readonly checks: readonly Written[]
  /** Those that make it. */
  readonly tasks: readonly Written[]
  readonly vpcId: Template
  /** It is the default VPC, and the stack has no other. */
  readonly isDefault: boolean
  /** Those that the group spreads over. None leaves the choice to the launch. */
  subnetsOf(group: Group): Written
  /** One in each zone. */
  readonly balancerSubnets: Template
}

const NO_DEFAULT_VPC =
  'the region has no default VPC. Give the stack a "network:", or the group a "subnet:", with "public_ip: true" if that gives no addresses'

export function existingNetworks(all: readonly Group[]): Network[] {
  const bySubnet = [
    ...groupBy(all, ({ settings }) => [settings.get('subnet') ?? ''].flat().map(writtenText).join()).values(),
  ]
  return bySubnet.map((groups, index) => {
    const [subnet, at] = [groups[0]?.settings.get('subnet'), groups[0]?.positions.get('subnet')]
    const register = index === 0 ? 'stack_network' : `stack_network_${index + 1}`
    const [name, query, missing] =
      subnet === undefined
        ? ['the default VPC', { filters: { 'default-for-az': true } }, NO_DEFAULT_VPC]
        : ['the subnet', { subnet_ids: subnet }, 'there is no such subnet in this region']
    const vpcIds = `${register}.subnets | map(attribute='vpc_id')`
    const isOne = subnet === undefined || typeof subnet === 'string'
    const checks = [
      { name: `Find ${name}`, ec2_vpc_subnet_info: query, register },
      {
        name: `Require ${name}`,
        set_fact: { [`${register}_vpc`]: jinja(`${vpcIds} | first | mandatory(${repr(missing)})`) },
      },
    ].map((task) => from(at ?? groups[0]?.at, task))
    const inOneVpc = check(
      at,
      'Check the subnets',
      `${vpcIds} | unique | length == 1`,
      "a group's subnets must be in one VPC",
    )
    return {
      groups,
      at,
      checks: isOne ? checks : [...checks, inOneVpc],
      tasks: [],
      vpcId: jinja(`${register}_vpc`),
      isDefault: subnet === undefined && bySubnet.length === 1,
      subnetsOf: () => subnet,
      balancerSubnets: jinja(
        `${register}.subnets | sort(attribute='id') | unique(attribute='availability_zone') | map(attribute='id') | list`,
      ),
    }
  })
}

export const networkOf = (networks: readonly Network[], name: string): Network =>
  networks.find(({ groups }) => groups.some((group) => group.name === name)) as Network

/** A rule can name a security group only of its own VPC. */
export function reachChecks({ groups }: StackFile, networks: readonly Network[]): Written[] {
  return groups.flatMap((group) =>
    sourcesFor(group).flatMap((source) => {
      const [own, other] = [networkOf(networks, group.name), networkOf(networks, source)]
      const at = group.positions.get(source === group.via ? 'via' : 'ports')
      const that = `${expressionIn(own.vpcId)} == ${expressionIn(other.vpcId)}`
      return own === other
        ? []
        : [
            check(
              at,
              `Check that ${source} can reach ${group.name}`,
              that,
              `"${source}" and "${group.name}" are in different VPCs`,
            ),
          ]
    }),
  )
}

/** The groups that it lets in. */
export const sourcesFor = ({ via, ports }: Group): string[] => [
  ...new Set([...(via ? [via] : []), ...ports.flatMap(({ from = [] }) => from).filter((each) => !isRange(each))]),
]
