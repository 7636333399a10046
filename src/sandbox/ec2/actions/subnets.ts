import { ApiError } from '../../api/api-error.ts'
import { canonicalCidr, canonicalIpv6Cidr, contains, overlap, parseBlock } from '../cidr.ts'
import { given, inUse, invalidCombination } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { Subnet, Vpc } from '../records.ts'
import type { Region } from '../region.ts'
import { newId } from '../table.ts'
import type { Handlers, Request } from './handlers.ts'
import { associateSoon, disassociate, isAssociated, isRemoved } from './ipv6-blocks.ts'
import { zoneId, zoneOf } from './lookups.ts'
import { tagsFor } from './tags.ts'

const FILTERS = {
  ...TAG_FILTERS,
  'subnet-id': 'SubnetId',
  'subnet-arn': 'SubnetArn',
  'vpc-id': 'VpcId',
  cidr: 'CidrBlock',
  'cidr-block': 'CidrBlock',
  cidrBlock: 'CidrBlock',
  'availability-zone': 'AvailabilityZone',
  availabilityZone: 'AvailabilityZone',
  'availability-zone-id': 'AvailabilityZoneId',
  'available-ip-address-count': 'AvailableIpAddressCount',
  'default-for-az': 'DefaultForAz',
  defaultForAz: 'DefaultForAz',
  'ipv6-cidr-block-association.ipv6-cidr-block': 'Ipv6CidrBlockAssociationSet.Ipv6CidrBlock',
  'map-public-ip-on-launch': 'MapPublicIpOnLaunch',
  'owner-id': 'OwnerId',
  state: 'State',
}

/** EC2 keeps the first four addresses of a subnet and the last. */
export const freeAddresses = ({ CidrBlock, addressesInUse }: Subnet) =>
  parseBlock(CidrBlock).size - 5 - addressesInUse.size

const view = (subnet: Subnet) => ({ ...subnet, AvailableIpAddressCount: freeAddresses(subnet) })
const outOfRange = (cidr: string) => new ApiError('InvalidSubnet.Range', `The CIDR '${cidr}' is invalid.`)
const conflict = (cidr: string) =>
  new ApiError('InvalidSubnet.Conflict', `The CIDR '${cidr}' conflicts with another subnet`)
export const subnetsOf = (region: Region, vpc: Vpc) => region.subnets.all().filter((subnet) => subnet.vpc === vpc)

export const ipv6BlockOf = ({ Ipv6CidrBlockAssociationSet }: Subnet) => Ipv6CidrBlockAssociationSet.find(isAssociated)

export const heldIpv6Blocks = (subnet: Subnet) => subnet.Ipv6CidrBlockAssociationSet.filter((each) => !isRemoved(each))

function ipv6Association(region: Region, vpc: Vpc, written: string) {
  const cidr = canonicalIpv6Cidr(written)
  if (
    !vpc.Ipv6CidrBlockAssociationSet?.filter(isAssociated).some(({ Ipv6CidrBlock = '' }) =>
      contains(Ipv6CidrBlock, cidr),
    )
  ) {
    throw outOfRange(cidr)
  }
  const taken = subnetsOf(region, vpc).flatMap(heldIpv6Blocks)
  if (taken.some(({ Ipv6CidrBlock = '' }) => overlap(Ipv6CidrBlock, cidr))) throw conflict(cidr)
  return associateSoon(region, { AssociationId: newId('subnet-cidr-assoc'), Ipv6CidrBlock: cidr }, cidr)
}

export function addSubnet(region: Region, vpc: Vpc, request: Omit<Request<'CreateSubnet'>, 'VpcId'>): Subnet {
  const cidr = canonicalCidr(given(request.CidrBlock, 'CidrBlock'))
  const inVpc = vpc.CidrBlockAssociationSet.some(({ CidrBlock = '' }) => contains(CidrBlock, cidr))
  if (!inVpc || parseBlock(cidr).prefix > 28) throw outOfRange(cidr)
  if (subnetsOf(region, vpc).some(({ CidrBlock }) => overlap(CidrBlock, cidr))) throw conflict(cidr)
  const zone = zoneOf(region, request) ?? `${region.name}a`
  const ipv6 = request.Ipv6CidrBlock ? [ipv6Association(region, vpc, request.Ipv6CidrBlock)] : []
  const Tags = tagsFor(request, 'subnet')
  return region.subnets.add((id) => ({
    id,
    vpc,
    addressesInUse: new Set(),
    SubnetId: id,
    SubnetArn: `arn:aws:ec2:${region.name}:${region.accountId}:subnet/${id}`,
    VpcId: vpc.id,
    OwnerId: region.accountId,
    State: 'available',
    CidrBlock: cidr,
    AvailabilityZone: zone,
    AvailabilityZoneId: zoneId(region, zone),
    DefaultForAz: false,
    MapPublicIpOnLaunch: false,
    AssignIpv6AddressOnCreation: false,
    Ipv6Native: false,
    Ipv6CidrBlockAssociationSet: ipv6,
    OutpostArn: request.OutpostArn,
    Tags,
  }))
}

export const subnetActions = {
  CreateSubnet: (region, request) => ({ Subnet: view(addSubnet(region, region.vpcs.get(request.VpcId), request)) }),

  DescribeSubnets(region, request) {
    const ids = request.SubnetIds
    const { items, NextToken } = page(region, request, {
      items: region.subnets.select(ids).map(view),
      filters: FILTERS,
      ids,
    })
    return { Subnets: items, NextToken }
  },

  DeleteSubnet(region, { SubnetId }) {
    const subnet = region.subnets.get(SubnetId)
    if (subnet.addressesInUse.size) throw inUse(`The subnet '${SubnetId}' has dependencies and cannot be deleted.`)
    for (const table of region.routeTables.all()) {
      table.Associations = table.Associations.filter((association) => association.SubnetId !== SubnetId)
    }
    region.subnets.remove(subnet)
  },

  ModifySubnetAttribute(region, { SubnetId, MapPublicIpOnLaunch, AssignIpv6AddressOnCreation }) {
    const subnet = region.subnets.get(SubnetId)
    if (!MapPublicIpOnLaunch === !AssignIpv6AddressOnCreation) {
      throw invalidCombination('A call changes exactly one attribute')
    }
    if (AssignIpv6AddressOnCreation?.Value && !ipv6BlockOf(subnet)) {
      throw invalidCombination(`The subnet '${SubnetId}' has no IPv6 block`)
    }
    subnet.MapPublicIpOnLaunch = MapPublicIpOnLaunch?.Value ?? subnet.MapPublicIpOnLaunch
    subnet.AssignIpv6AddressOnCreation = AssignIpv6AddressOnCreation?.Value ?? subnet.AssignIpv6AddressOnCreation
  },

  AssociateSubnetCidrBlock(region, { SubnetId, Ipv6CidrBlock }) {
    const subnet = region.subnets.get(SubnetId)
    if (heldIpv6Blocks(subnet).length > 0) {
      throw new ApiError('CidrLimitExceeded', 'A subnet has one IPv6 block')
    }
    const association = ipv6Association(region, subnet.vpc, given(Ipv6CidrBlock, 'Ipv6CidrBlock'))
    subnet.Ipv6CidrBlockAssociationSet = [association]
    return { SubnetId, Ipv6CidrBlockAssociation: association }
  },

  DisassociateSubnetCidrBlock(region, { AssociationId }) {
    const subnet = region.subnets
      .all()
      .find((each) => each.Ipv6CidrBlockAssociationSet[0]?.AssociationId === AssociationId)
    if (!subnet) {
      throw new ApiError(
        'InvalidSubnetCidrBlockAssociationID.NotFound',
        `The association '${AssociationId}' does not exist`,
      )
    }
    subnet.Ipv6CidrBlockAssociationSet.forEach(disassociate)
    return { SubnetId: subnet.id }
  },
} satisfies Handlers
