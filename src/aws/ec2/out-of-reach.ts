import { BlockList, isIPv4 } from 'node:net'
import { type NetworkInterfaceInfo, networkInterfaces } from 'node:os'
import type { Instance, Route, RouteTableAssociation } from '@aws-sdk/client-ec2'
import type { OutOfReach, Silence } from '../../connection/known-instances.ts'
import { exactly } from './filters.ts'
import { instanceName, stateOf } from './instance.ts'
import { routeTables } from './route-table.ts'
import type { Ec2 } from './service.ts'

// Whether anything can lead from the controller to an instance's private address.

/** A booting Linux has its network well within this many lags of running. */
const LAGS_OF_SILENCE = 12

const LINKS = /^(vgw|tgw|pcx|lgw|eni|i)-|core-network/

async function routesOf(ec2: Ec2, { VpcId, SubnetId }: Instance): Promise<Route[]> {
  const tables = await ec2.shared(`route tables ${VpcId}`, (ec2) => routeTables.list(ec2, exactly({ 'vpc-id': VpcId })))
  const serving = (isMeant: (each: RouteTableAssociation) => boolean | undefined) =>
    tables.find(({ Associations }) => Associations?.some(isMeant))
  return (serving((each) => each.SubnetId === SubnetId) ?? serving((each) => each.Main))?.Routes ?? []
}

/** The controller is in the VPC or on a VPN, or the subnet is linked to some other network. */
function mayLeadThere(address: string, routes: readonly Route[]): boolean {
  const own = Object.values(networkInterfaces()).flatMap((each) => each ?? [])
  const isWithin = (ip: string, block: string | null | undefined) => {
    const [network = '', prefix] = block?.split('/') ?? []
    const range = new BlockList()
    if (isIPv4(network)) range.addSubnet(network, Number(prefix))
    return range.check(ip)
  }
  const blocks = routes.filter(({ GatewayId }) => GatewayId === 'local').map((each) => each.DestinationCidrBlock)
  const isTunnel = ({ internal, mac }: NetworkInterfaceInfo) => !internal && /^[0:]+$/.test(mac)
  return (
    own.some(
      (each) => isTunnel(each) || isWithin(address, each.cidr) || blocks.some((block) => isWithin(each.address, block)),
    ) || routes.some((route) => Object.values(route).some((target) => LINKS.test(String(target))))
  )
}

/** Says nothing where the address is a public one, or something may lead to it. */
export async function whyOutOfReach(ec2: Ec2, instance: Instance, silence: Silence): Promise<OutOfReach | undefined> {
  const {
    PrivateIpAddress: address = '',
    PrivateDnsName,
    PublicIpAddress,
    SubnetId,
    InstanceType = '',
    Platform,
  } = instance
  if (silence.address !== address && silence.address !== PrivateDnsName) return undefined
  const routes = await routesOf(ec2, instance)
  if (!silence.isUnroutable && mayLeadThere(address, routes)) return undefined
  const hasGateway = routes.some(({ GatewayId }) => GatewayId?.startsWith('igw-'))
  const wayIn = PublicIpAddress
    ? `Connect to its public address, ${PublicIpAddress}`
    : `Give it a public address ("public_ip: true" in a stack file, assign_public_ip in a playbook)${hasGateway ? '' : ` and ${SubnetId} a route to an internet gateway`}`
  const bootsSlowly = Platform !== undefined || InstanceType.includes('.metal') || stateOf(instance) !== 'running'
  return {
    message: `${instanceName(instance)} is reached by its private address, ${address}, and nothing leads there from this machine`,
    hint: `${wayIn}, or go through a jump host or a VPN.`,
    isCertain: silence.isUnroutable || (!bootsSlowly && silence.milliseconds > LAGS_OF_SILENCE * ec2.lagMs),
  }
}
