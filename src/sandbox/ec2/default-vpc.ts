import { addGateway, attachGateway } from './actions/gateways.ts'
import { addSubnet } from './actions/subnets.ts'
import { addVpc } from './actions/vpcs.ts'
import type { Region } from './region.ts'

export function addDefaultVpc(region: Region): void {
  const network = region.world.newDefaultNetwork()
  const vpc = Object.assign(addVpc(region, `${network}.0.0/16`), { IsDefault: true, dnsHostnames: true })
  for (const [index, AvailabilityZone] of region.zones.entries()) {
    const subnet = addSubnet(region, vpc, { CidrBlock: `${network}.${index * 16}.0/20`, AvailabilityZone })
    Object.assign(subnet, { DefaultForAz: true, MapPublicIpOnLaunch: true })
  }
  const gateway = addGateway(region)
  attachGateway(gateway, vpc)
  for (const { Routes } of region.routeTables.all()) {
    Routes.push({ DestinationCidrBlock: '0.0.0.0/0', GatewayId: gateway.id, Origin: 'CreateRoute' })
  }
  for (const table of region.tables) table.settle()
}
