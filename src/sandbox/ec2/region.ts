import type { Parameter } from '@aws-sdk/client-ssm'
import { emptyElb } from '../elb/records.ts'
import type { Iam } from '../iam/records.ts'
import type * as Records from './records.ts'
import { newId, Table } from './table.ts'
import { Tokens } from './tokens.ts'
import type { World } from './world.ts'

/** One account's part of one region. */
export function emptyRegion(world: World, accountId: string, name: string, iam: Iam) {
  const table = <T extends Records.Resource>(
    type: Table<T>['kind']['type'],
    prefix: string,
    stem: string,
    separator = '.',
  ) => new Table<T>(world, { type, prefix, errorStem: stem + separator })
  const tables = {
    instances: table<Records.Instance>('instance', 'i', 'InvalidInstanceID'),
    spotRequests: table<Records.SpotRequest>('spot-instances-request', 'sir', 'InvalidSpotInstanceRequestID'),
    keyPairs: table<Records.KeyPair>('key-pair', 'key', 'InvalidKeyPair'),
    groups: table<Records.SecurityGroup>('security-group', 'sg', 'InvalidGroup'),
    rules: table<Records.Rule>('security-group-rule', 'sgr', 'InvalidSecurityGroupRuleId'),
    vpcs: table<Records.Vpc>('vpc', 'vpc', 'InvalidVpcID'),
    subnets: table<Records.Subnet>('subnet', 'subnet', 'InvalidSubnetID'),
    gateways: table<Records.Gateway>('internet-gateway', 'igw', 'InvalidInternetGatewayID'),
    natGateways: table<Records.NatGateway>('natgateway', 'nat', 'NatGateway', ''),
    routeTables: table<Records.RouteTable>('route-table', 'rtb', 'InvalidRouteTableID'),
    addresses: table<Records.Address>('elastic-ip', 'eipalloc', 'InvalidAllocationID'),
    volumes: table<Records.Volume>('volume', 'vol', 'InvalidVolume'),
    interfaces: table<Records.NetworkInterface>('network-interface', 'eni', 'InvalidNetworkInterfaceID'),
    snapshots: table<Records.Snapshot>('snapshot', 'snap', 'InvalidSnapshot'),
    images: table<Records.Image>('image', 'ami', 'InvalidAMIID'),
    launchTemplates: table<Records.LaunchTemplate>('launch-template', 'lt', 'InvalidLaunchTemplateId'),
    placementGroups: table<Records.PlacementGroup>('placement-group', 'pg', 'InvalidPlacementGroupId'),
    dhcpOptions: table<Records.DhcpOptions>('dhcp-options', 'dopt', 'InvalidDhcpOptionID'),
  }
  return {
    ...tables,
    tables: Object.values<Table<Records.Resource>>(tables),
    world,
    accountId,
    name,
    iam,
    elb: emptyElb(),
    parameters: new Map<string, Parameter>(),
    secrets: new Map<string, { Name: string; SecretString: string | undefined; isDeleted: boolean }>(),
    zones: ['a', 'b', 'c'].map((letter) => name + letter),
    dhcpOptionsId: newId('dopt'),
    tokens: new Tokens(world.clock),
    profilesFirstNamedAt: new Map<string, number>(),
  }
}

export type Region = Readonly<ReturnType<typeof emptyRegion>>
