// What keeps EC2 from deleting a part of a network, as far as that can be found out.
import type { Blockers } from '../resource-kind.ts'
import type { AwsSession } from '../runtime/session.ts'
import { exactly } from './filters.ts'
import { ec2Service } from './service.ts'

export async function interfacesWith(
  session: AwsSession,
  filter: Record<string, string | undefined>,
): Promise<Blockers> {
  const interfaces = await session
    .api(ec2Service)
    .list('DescribeNetworkInterfaces', { Filters: exactly(filter) }, (page) => page.NetworkInterfaces)
  const names = interfaces.map(
    ({ NetworkInterfaceId, Description }) =>
      `network interface ${NetworkInterfaceId}${Description ? ` (${Description})` : ''}`,
  )
  const holders = interfaces.flatMap(({ Attachment }) => Attachment?.InstanceId ?? [])
  const Filters = exactly({
    'instance-id': holders,
    'instance-state-name': ['pending', 'running', 'stopping', 'stopped'],
  })
  const live = await session.api(ec2Service).list('DescribeInstances', { Filters }, (page) => page.Reservations)
  return { names, lasting: live.length > 0 }
}

export async function contentsOfVpc(session: AwsSession, id: string): Promise<Blockers> {
  const ec2 = session.api(ec2Service)
  const inside = { Filters: exactly({ 'vpc-id': id }) }
  const attached = { Filters: exactly({ 'attachment.vpc-id': id }) }
  const [subnets, groups, tables, gateways] = await Promise.all([
    ec2.list('DescribeSubnets', inside, (page) => page.Subnets),
    ec2.list('DescribeSecurityGroups', inside, (page) => page.SecurityGroups),
    ec2.list('DescribeRouteTables', inside, (page) => page.RouteTables),
    ec2.list('DescribeInternetGateways', attached, (page) => page.InternetGateways),
  ])
  const names = [
    ...subnets.map(({ SubnetId }) => `subnet ${SubnetId}`),
    ...groups
      .filter(({ GroupName }) => GroupName !== 'default')
      .map(({ GroupId, GroupName }) => `security group ${GroupId} (${GroupName})`),
    ...tables
      .filter(({ Associations }) => !Associations?.some(({ Main }) => Main))
      .map(({ RouteTableId }) => `route table ${RouteTableId}`),
    ...gateways.map(({ InternetGatewayId }) => `internet gateway ${InternetGatewayId}`),
  ]
  return names.length > 0 ? { names, lasting: true } : interfacesWith(session, { 'vpc-id': id })
}
