import { exactly } from '../../aws/ec2/filters.ts'
import { internetGateways } from '../../aws/ec2/internet-gateway.ts'
import { routeTables } from '../../aws/ec2/route-table.ts'
import { securityGroups } from '../../aws/ec2/security-group.ts'
import { subnets } from '../../aws/ec2/subnet.ts'
import { vpcs } from '../../aws/ec2/vpc.ts'
import type { Ec2 } from '../../aws/ec2.ts'
import { type Holding, isA } from '../holdings.ts'

export interface Blockers {
  readonly names: readonly string[]
  /** Waiting will not help. An interface, on the other hand, often goes soon after its instance. */
  readonly lasting: boolean
}

/** What stands in the way of a deletion, as far as that can be found out. */
export async function blockersOf(ec2: Ec2, holding: Holding): Promise<Blockers> {
  const parts = isA(vpcs, holding) ? await partsOfVpc(ec2, holding.id) : []
  if (parts.length > 0) return { names: parts, lasting: true }
  const holds = isA(vpcs, holding) || isA(subnets, holding) || isA(securityGroups, holding)
  if (!holds) return { names: [], lasting: false }
  const Filters = exactly({ [holding.kind.idFilter]: holding.id })
  const interfaces = await ec2.list('DescribeNetworkInterfaces', { Filters }, (page) => page.NetworkInterfaces)
  const names = interfaces.map(
    ({ NetworkInterfaceId, Description }) =>
      `network interface ${NetworkInterfaceId}${Description ? ` (${Description})` : ''}`,
  )
  return { names, lasting: false }
}

async function partsOfVpc(ec2: Ec2, id: string): Promise<string[]> {
  const inside = exactly({ 'vpc-id': id })
  const [nets, groups, tables, gateways] = await Promise.all([
    subnets.list(ec2, inside),
    securityGroups.list(ec2, inside),
    routeTables.list(ec2, inside),
    internetGateways.list(ec2, exactly({ 'attachment.vpc-id': id })),
  ])
  return [
    ...nets.map(({ SubnetId }) => `subnet ${SubnetId}`),
    ...groups
      .filter(({ GroupName }) => GroupName !== 'default')
      .map(({ GroupId, GroupName }) => `security group ${GroupId} (${GroupName})`),
    ...tables
      .filter(({ Associations }) => !Associations?.some(({ Main }) => Main))
      .map(({ RouteTableId }) => `route table ${RouteTableId}`),
    ...gateways.map(({ InternetGatewayId }) => `internet gateway ${InternetGatewayId}`),
  ]
}
