// The part of a stack file's expansion that finds its VPCs and opens its ports.

import type { Position } from '../../core/errors.ts'
import { groupBy } from '../../core/lists.ts'
import { authored } from '../../core/value.ts'
import { repr } from '../../python/text.ts'
import { writtenText } from '../../yaml/variables.ts'
import type { Group, StackFile } from './read.ts'
import type { Written } from './write.ts'
import { from, jinja } from './write.ts'

/** The groups that share a subnet, or the default VPC. */
export interface Network {
  readonly groups: readonly Group[]
  readonly at: Position | undefined
  /** Tasks that fail unless it exists. They come before anything is made. */
  readonly checks: readonly Written[]
  readonly vpcId: Written
}

export function networksOf(all: readonly Group[]): Network[] {
  const bySubnet = [...groupBy(all, ({ settings }) => writtenText(settings.get('subnet') ?? '')).values()]
  return bySubnet.map((groups, index) => {
    const [subnet, at] = [groups[0]?.settings.get('subnet'), groups[0]?.positions.get('subnet')]
    const register = index === 0 ? 'stack_network' : `stack_network_${index + 1}`
    const [name, query, missing] =
      subnet === undefined
        ? ['the default VPC', { filters: { 'default-for-az': true } }, NO_DEFAULT_VPC]
        : ['the subnet', { subnet_ids: [subnet] }, 'there is no such subnet in this region']
    const vpcId = `${register}_vpc`
    const found = jinja(`${register}.subnets | map(attribute='vpc_id') | first | mandatory(${repr(missing)})`)
    const checks = [
      { name: `Find ${name}`, ec2_vpc_subnet_info: query, register },
      { name: `Require ${name}`, set_fact: { [vpcId]: found } },
    ]
    const isAlone = subnet === undefined && bySubnet.length === 1
    return {
      groups,
      at,
      checks: checks.map((task) => from(at ?? groups[0]?.at, task)),
      vpcId: isAlone ? undefined : jinja(vpcId),
    }
  })
}

const NO_DEFAULT_VPC =
  'the region has no default VPC. Give the group a "subnet:", with "public_ip: true" if that gives no addresses, or make one with "aws ec2 create-default-vpc"'

export function firewallTasks(
  { sshFrom, positionOf }: StackFile,
  { groups, at, vpcId: vpc_id }: Network,
  { stack, caller }: { readonly stack: string; readonly caller: string },
): Written[] {
  const shared = `muster/${stack}`
  const ssh = (sshFrom ?? [caller]).map((range) => ({
    proto: 'tcp',
    ports: [22],
    [range.includes(':') ? 'cidr_ipv6' : 'cidr_ip']: authored(range),
  }))
  const members = {
    name: 'Open SSH, and let the members reach each other',
    ec2_security_group: {
      name: shared,
      description: `SSH to the stack ${stack}, and traffic within it`,
      vpc_id,
      rules: [...ssh, { proto: 'all', group_name: shared }],
      // Without ssh_from, each caller's address is added and a colleague's stays.
      purge_rules: sshFrom !== undefined,
    },
  }
  const open = groups
    .filter(({ ports }) => ports.length > 0)
    .map(({ name, ports, positions }) =>
      from(positions.get('ports'), {
        name: `Open the ports of ${name}`,
        ec2_security_group: {
          name: `${shared}/${name}`,
          description: `The public ports of ${name}`,
          vpc_id,
          rules: ports.map((port) => ({ ...port, cidr_ip: '0.0.0.0/0' })),
        },
      }),
    )
  return [from(at ?? positionOf('ssh_from'), members), ...open]
}
