import type { Tag, Tenancy } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { canonicalCidr, contains, overlap, parseBlock } from '../cidr.ts'
import { given, inUse, invalidCombination, invalidValue } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { Vpc } from '../records.ts'
import type { Region } from '../region.ts'
import { newId } from '../table.ts'
import { gatewayOf } from './gateways.ts'
import { addRule } from './group-rules.ts'
import type { Handlers } from './handlers.ts'
import { associateSoon, disassociate } from './ipv6-blocks.ts'
import { addRouteTable, isMain } from './route-tables.ts'
import { addGroup, removeGroup } from './security-groups.ts'
import { heldIpv6Blocks, subnetsOf } from './subnets.ts'
import { tagsFor } from './tags.ts'

const FILTERS = {
  ...TAG_FILTERS,
  'vpc-id': 'VpcId',
  cidr: 'CidrBlock',
  'cidr-block': 'CidrBlock',
  cidrBlock: 'CidrBlock',
  'cidr-block-association.cidr-block': 'CidrBlockAssociationSet.CidrBlock',
  'cidr-block-association.association-id': 'CidrBlockAssociationSet.AssociationId',
  'cidr-block-association.state': 'CidrBlockAssociationSet.CidrBlockState.State',
  'ipv6-cidr-block-association.ipv6-cidr-block': 'Ipv6CidrBlockAssociationSet.Ipv6CidrBlock',
  'ipv6-cidr-block-association.state': 'Ipv6CidrBlockAssociationSet.Ipv6CidrBlockState.State',
  'dhcp-options-id': 'DhcpOptionsId',
  'is-default': 'IsDefault',
  isDefault: 'IsDefault',
  'owner-id': 'OwnerId',
  state: 'State',
}

function ipv4Association(cidr: string) {
  const { prefix } = parseBlock(cidr)
  if (prefix < 16 || prefix > 28) {
    throw new ApiError('InvalidVpc.Range', `The CIDR '${cidr}' is invalid: use /16 to /28`)
  }
  const CidrBlockState = { State: 'associated' } as const
  return { AssociationId: newId('vpc-cidr-assoc'), CidrBlock: canonicalCidr(cidr), CidrBlockState }
}

function associateIpv6(region: Region, vpc: Vpc) {
  const association = {
    AssociationId: newId('vpc-cidr-assoc'),
    Ipv6CidrBlock: '',
    Ipv6Pool: 'Amazon',
    NetworkBorderGroup: region.name,
  }
  vpc.Ipv6CidrBlockAssociationSet = [...(vpc.Ipv6CidrBlockAssociationSet ?? []), association]
  return associateSoon(region, association, region.world.newIpv6Block())
}

/** A VPC comes with its default group and its main route table. */
export function addVpc(region: Region, cidr: string, InstanceTenancy: Tenancy = 'default', Tags?: Tag[]): Vpc {
  const association = ipv4Association(cidr)
  const vpc = region.vpcs.add((id) => ({
    id,
    VpcId: id,
    OwnerId: region.accountId,
    State: 'available',
    CidrBlock: association.CidrBlock,
    CidrBlockAssociationSet: [association],
    DhcpOptionsId: region.dhcpOptionsId,
    InstanceTenancy,
    IsDefault: false,
    Tags,
    dnsSupport: true,
    dnsHostnames: false,
  }))
  const { id: GroupId } = addGroup(region, {
    GroupName: 'default',
    Description: 'default VPC security group',
    VpcId: vpc.id,
  })
  const ReferencedGroupInfo = { GroupId, UserId: region.accountId }
  addRule(region, { GroupId, IsEgress: false, IpProtocol: '-1', FromPort: -1, ToPort: -1, ReferencedGroupInfo })
  addRouteTable(region, vpc, { main: true })
  return vpc
}

export const vpcActions = {
  CreateVpc(region, request) {
    const vpc = addVpc(region, given(request.CidrBlock, 'CidrBlock'), request.InstanceTenancy, tagsFor(request, 'vpc'))
    if (request.AmazonProvidedIpv6CidrBlock) associateIpv6(region, vpc)
    return { Vpc: { ...vpc, State: 'pending' } }
  },

  DescribeVpcs(region, request) {
    const ids = request.VpcIds
    const { items, NextToken } = page(region, request, { items: region.vpcs.select(ids), filters: FILTERS, ids })
    return { Vpcs: items, NextToken }
  },

  DeleteVpc(region, { VpcId }) {
    const vpc = region.vpcs.get(VpcId)
    const groups = region.groups.all().filter((group) => group.VpcId === VpcId)
    const routeTables = region.routeTables.all().filter((table) => table.VpcId === VpcId)
    const blocked =
      groups.some(({ GroupName }) => GroupName !== 'default') ||
      !routeTables.every(isMain) ||
      subnetsOf(region, vpc).length > 0 ||
      gatewayOf(region, vpc) !== undefined
    if (blocked) throw inUse(`The vpc '${VpcId}' has dependencies and cannot be deleted.`)
    for (const group of groups) removeGroup(region, group)
    for (const table of routeTables) region.routeTables.remove(table)
    region.vpcs.remove(vpc)
  },

  DescribeVpcAttribute(region, { VpcId, Attribute }) {
    const { dnsSupport, dnsHostnames } = region.vpcs.get(VpcId)
    if (Attribute === 'enableDnsSupport') return { VpcId, EnableDnsSupport: { Value: dnsSupport } }
    if (Attribute === 'enableDnsHostnames') return { VpcId, EnableDnsHostnames: { Value: dnsHostnames } }
    throw invalidValue(`The sandbox has no VPC attribute '${Attribute}'`)
  },

  ModifyVpcAttribute(region, { VpcId, EnableDnsSupport, EnableDnsHostnames }) {
    const vpc = region.vpcs.get(VpcId)
    if (!EnableDnsSupport === !EnableDnsHostnames) throw invalidCombination('A call changes exactly one attribute')
    vpc.dnsSupport = EnableDnsSupport?.Value ?? vpc.dnsSupport
    vpc.dnsHostnames = EnableDnsHostnames?.Value ?? vpc.dnsHostnames
  },

  AssociateVpcCidrBlock(region, { VpcId, CidrBlock, AmazonProvidedIpv6CidrBlock }) {
    const vpc = region.vpcs.get(VpcId)
    if (AmazonProvidedIpv6CidrBlock) return { VpcId, Ipv6CidrBlockAssociation: associateIpv6(region, vpc) }
    const association = ipv4Association(given(CidrBlock, 'CidrBlock'))
    if (vpc.CidrBlockAssociationSet.some(({ CidrBlock: other = '' }) => overlap(other, association.CidrBlock))) {
      throw new ApiError('CidrConflict', `The CIDR '${CidrBlock}' overlaps a block of ${VpcId}`)
    }
    vpc.CidrBlockAssociationSet.push(association)
    return { VpcId, CidrBlockAssociation: association }
  },

  DisassociateVpcCidrBlock(region, { AssociationId }) {
    const named = (association: { AssociationId?: string | undefined }) => association.AssociationId === AssociationId
    for (const vpc of region.vpcs.all()) {
      const ipv4 = vpc.CidrBlockAssociationSet.find(named)?.CidrBlock
      const ipv6 = vpc.Ipv6CidrBlockAssociationSet?.find(named)?.Ipv6CidrBlock
      if (!ipv4 && !ipv6) continue
      if (ipv4 === vpc.CidrBlock) throw new ApiError('OperationNotPermitted', 'The primary block cannot be removed')
      const subnets = subnetsOf(region, vpc)
      if (subnets.some((subnet) => (ipv4 ? contains(ipv4, subnet.CidrBlock) : heldIpv6Blocks(subnet).length))) {
        throw new ApiError('InvalidCidrBlock.InUse', `A subnet uses the block ${ipv4 ?? ipv6}`)
      }
      vpc.CidrBlockAssociationSet = vpc.CidrBlockAssociationSet.filter((each) => !named(each))
      vpc.Ipv6CidrBlockAssociationSet?.filter(named).forEach(disassociate)
      return { VpcId: vpc.id }
    }
    throw new ApiError('InvalidVpcCidrBlockAssociationID.NotFound', `The association '${AssociationId}' does not exist`)
  },

  /** Takes any well-formed id, as a rehearsal pretends that the account has it. */
  AssociateDhcpOptions(region, { VpcId, DhcpOptionsId = '' }) {
    const vpc = region.vpcs.get(VpcId)
    if (!/^(default|dopt-\w+)$/.test(DhcpOptionsId)) {
      throw new ApiError('InvalidDhcpOptionsId.Malformed', `Invalid id: "${DhcpOptionsId}"`)
    }
    vpc.DhcpOptionsId = DhcpOptionsId
  },
} satisfies Handlers
