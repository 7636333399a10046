import type { SubnetMapping } from '@aws-sdk/client-elastic-load-balancing-v2'
import { ApiError, refuseUnsupported } from '../api/api-error.ts'
import { gatewayOf } from '../ec2/actions/gateways.ts'
import { addInterface, removeInterface } from '../ec2/actions/interfaces.ts'
import type { Subnet } from '../ec2/records.ts'
import type { Region } from '../ec2/region.ts'
import { newId } from '../ec2/table.ts'
import type { Handlers } from './handlers.ts'
import {
  attributesOf,
  balancerAt,
  checkName,
  invalid,
  mergedTags,
  newArn,
  page,
  setAttributes,
  visible,
} from './lookups.ts'
import type { Balancer } from './records.ts'

const COMMON = {
  'deletion_protection.enabled': 'false',
  'access_logs.s3.enabled': 'false',
  'access_logs.s3.bucket': '',
  'access_logs.s3.prefix': '',
}

const ATTRIBUTES = {
  application: {
    ...COMMON,
    'load_balancing.cross_zone.enabled': 'true',
    'idle_timeout.timeout_seconds': '60',
    'routing.http2.enabled': 'true',
    'routing.http.desync_mitigation_mode': 'defensive',
    'routing.http.drop_invalid_header_fields.enabled': 'false',
    'routing.http.x_amzn_tls_version_and_cipher_suite.enabled': 'false',
    'routing.http.xff_client_port.enabled': 'false',
    'waf.fail_open.enabled': 'false',
  },
  network: { ...COMMON, 'load_balancing.cross_zone.enabled': 'false' },
}

interface Placing {
  readonly Subnets?: string[] | undefined
  readonly SubnetMappings?: SubnetMapping[] | undefined
}

function subnetsFor(region: Region, { Type, Scheme }: Pick<Balancer, 'Type' | 'Scheme'>, request: Placing): Subnet[] {
  if (request.Subnets && request.SubnetMappings) throw invalid('Give Subnets or SubnetMappings, not both')
  const subnets = (request.Subnets ?? request.SubnetMappings?.map(({ SubnetId }) => SubnetId) ?? []).map((id) => {
    const subnet = region.subnets.visible().find((each) => each.id === id)
    if (!subnet) throw new ApiError('SubnetNotFound', `The subnet ID '${id}' is not valid`)
    return subnet
  })
  const [first] = subnets
  if (new Set(subnets.map(({ AvailabilityZone }) => AvailabilityZone)).size < subnets.length) {
    throw new ApiError(
      'InvalidConfigurationRequest',
      'A load balancer cannot have two subnets in one Availability Zone',
    )
  }
  if (!first || (Type === 'application' && subnets.length < 2))
    throw invalid('Subnets in more Availability Zones are needed')
  if (subnets.some(({ vpc }) => vpc !== first.vpc))
    throw new ApiError('InvalidSubnet', 'The subnets are in different VPCs')
  if (Scheme === 'internet-facing' && !gatewayOf(region, first.vpc)) {
    throw new ApiError('InvalidSubnet', `VPC ${first.VpcId} has no internet gateway`)
  }
  return subnets
}

const groupsFor = (region: Region, vpcId: string | undefined, ids: readonly string[] = []) =>
  ids.map((id) => {
    const group = region.groups.visible().find((each) => each.id === id && each.VpcId === vpcId)
    if (!group) throw new ApiError('InvalidSecurityGroup', 'One or more security groups are invalid')
    return group
  })

function place(region: Region, balancer: Balancer, subnets: readonly Subnet[], { SubnetMappings }: Placing): void {
  for (const each of balancer.interfaces) removeInterface(region, each)
  const groups = groupsFor(region, balancer.VpcId, balancer.SecurityGroups)
  const Description = `ELB ${balancer.arn.split(':loadbalancer/')[1]}`
  balancer.interfaces = subnets.map((subnet) =>
    Object.assign(addInterface(region, { subnet, groups, Description, address: undefined }), {
      RequesterManaged: true,
      Attachment: { AttachmentId: newId('ela-attach'), InstanceOwnerId: 'amazon-elb', Status: 'attached' },
      automaticAddress: balancer.Scheme === 'internal' ? undefined : region.world.newPublicAddress(),
    }),
  )
  balancer.AvailabilityZones = subnets.map(({ id, AvailabilityZone }) => {
    const { SubnetId: _, ...address } = SubnetMappings?.find(({ SubnetId }) => SubnetId === id) ?? {}
    return {
      ZoneName: AvailabilityZone,
      SubnetId: id,
      LoadBalancerAddresses: Object.keys(address).length ? [address] : [],
    }
  })
}

export const balancerActions = {
  CreateLoadBalancer(region, request) {
    const { Name, Type = 'application', Scheme = 'internet-facing', IpAddressType = 'ipv4', ...rest } = request
    const { Subnets, SubnetMappings, SecurityGroups, Tags, ...unsupported } = rest
    refuseUnsupported('ValidationError', unsupported)
    if (Type === 'gateway') throw invalid('The sandbox has no gateway load balancers')
    checkName(Name)
    const subnets = subnetsFor(region, { Type, Scheme }, request)
    const VpcId = subnets[0]?.VpcId
    groupsFor(region, VpcId, SecurityGroups)
    const twin = [...region.elb.balancers.values()].find(({ LoadBalancerName }) => LoadBalancerName === Name)
    if (twin?.Type === Type && twin.Scheme === Scheme && twin.VpcId === VpcId) return { LoadBalancers: [twin] }
    if (twin)
      throw new ApiError('DuplicateLoadBalancerName', 'A load balancer with the same name exists, with other settings')
    const { clock, faults } = region.world
    const arn = newArn(region, `loadbalancer/${Type.slice(0, 3)}/${Name}`)
    const balancer: Balancer = {
      ...{
        arn,
        madeAt: clock.now(),
        tags: mergedTags([], Tags),
        attributes: new Map(Object.entries(ATTRIBUTES[Type])),
      },
      ...{ interfaces: [], listeners: [], LoadBalancerArn: arn, LoadBalancerName: Name, CreatedTime: clock.date() },
      ...{ Type, Scheme, IpAddressType, VpcId, SecurityGroups, State: { Code: 'provisioning' } },
      // A name that resolves nowhere, so that a client which dials it cannot reach a stranger.
      DNSName: `${Name}-${arn.slice(-8)}.${region.name}.elb.sandbox.invalid`,
      CanonicalHostedZoneId: 'ZSANDBOXELB',
    }
    place(region, balancer, subnets, request)
    region.elb.balancers.set(arn, balancer)
    clock.after(faults.balancerDelay ?? 0, () => Object.assign(balancer, { State: { Code: 'active' } }))
    return { LoadBalancers: [balancer] }
  },

  DescribeLoadBalancers(region, request) {
    const named = (request.LoadBalancerArns ?? request.Names)?.map((key) => balancerAt(region, key))
    const { items, NextMarker } = page(region, request, named ?? visible(region, region.elb.balancers))
    return { LoadBalancers: items, NextMarker }
  },

  DeleteLoadBalancer(region, { LoadBalancerArn = '' }) {
    const balancer = region.elb.balancers.get(LoadBalancerArn)
    if (!balancer) return
    if (balancer.attributes.get('deletion_protection.enabled') === 'true') {
      throw new ApiError('OperationNotPermitted', `'${balancer.LoadBalancerName}' has deletion protection`)
    }
    region.elb.balancers.delete(LoadBalancerArn)
    const { clock, faults } = region.world
    for (const each of balancer.interfaces)
      clock.after(faults.lingeringInterface ?? 0, () => removeInterface(region, each))
  },

  SetSubnets(region, request) {
    const balancer = balancerAt(region, request.LoadBalancerArn)
    const subnets = subnetsFor(region, balancer, request)
    if (subnets[0]?.VpcId !== balancer.VpcId) throw new ApiError('InvalidSubnet', 'The subnets are in another VPC')
    place(region, balancer, subnets, request)
    return { AvailabilityZones: balancer.AvailabilityZones }
  },

  SetSecurityGroups(region, { LoadBalancerArn, SecurityGroups }) {
    const balancer = balancerAt(region, LoadBalancerArn)
    const groups = groupsFor(region, balancer.VpcId, SecurityGroups)
    for (const each of balancer.interfaces) each.groups = groups
    balancer.SecurityGroups = SecurityGroups
    return { SecurityGroupIds: SecurityGroups }
  },

  SetIpAddressType(region, { LoadBalancerArn, IpAddressType }) {
    balancerAt(region, LoadBalancerArn).IpAddressType = IpAddressType
    return { IpAddressType }
  },

  DescribeLoadBalancerAttributes: (region, { LoadBalancerArn }) => attributesOf(balancerAt(region, LoadBalancerArn)),
  ModifyLoadBalancerAttributes: (region, { LoadBalancerArn, Attributes }) =>
    setAttributes(balancerAt(region, LoadBalancerArn), Attributes),
} satisfies Handlers
