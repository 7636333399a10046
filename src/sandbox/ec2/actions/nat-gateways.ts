import { ApiError, refuseUnsupported } from '../../api/api-error.ts'
import { given, invalidCombination, invalidValue } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { Address, NatGateway, NetworkInterface, RouteTable, Subnet } from '../records.ts'
import type { Region } from '../region.ts'
import { newId } from '../table.ts'
import { bindAddress } from './addresses.ts'
import { gatewayOf } from './gateways.ts'
import type { Handlers, Request } from './handlers.ts'
import { addInterface, type InterfacePlan, removeInterface } from './interfaces.ts'
import { checkRoom } from './private-addresses.ts'
import { freeAddresses } from './subnets.ts'
import { tagsFor } from './tags.ts'

const FILTERS = {
  ...TAG_FILTERS,
  'nat-gateway-id': 'NatGatewayId',
  state: 'State',
  'subnet-id': 'SubnetId',
  'vpc-id': 'VpcId',
}

/** How long one that was deleted, or that failed, stays listed. */
const LISTED_SECONDS = 3600

export function isGone({ natGateways }: Region, id: string): boolean {
  const state = natGateways.peek(id)?.State ?? 'deleted'
  return natGateways.hasMade(id) && (state === 'deleted' || state === 'failed')
}

export function checkRoutable(region: Region, id: string, table: RouteTable): void {
  if (!region.natGateways.hasMade(id)) return
  const gateway = region.natGateways.visible().find((each) => each.id === id)
  if (!gateway || isGone(region, id)) {
    throw new ApiError('InvalidNatGatewayID.NotFound', `The natGateway ID '${id}' does not exist`)
  }
  if (gateway.VpcId !== table.VpcId) {
    throw invalidValue(`Route table ${table.id} and NAT gateway ${id} belong to different networks`)
  }
}

function elasticAddressFor(region: Region, connectivity: string, id: string | undefined): Address | undefined {
  if (connectivity === 'private') {
    if (id) throw invalidCombination('A private NAT gateway takes no AllocationId')
    return undefined
  }
  if (connectivity !== 'public') throw invalidValue(`ConnectivityType is public or private, not '${connectivity}'`)
  return region.addresses.get(given(id, 'AllocationId'))
}

/** What EC2 finds out only after it has accepted the call. */
function failureOf(region: Region, subnet: Subnet, address: Address | undefined) {
  const failure = (FailureCode: string, FailureMessage: string) => ({ FailureCode, FailureMessage })
  if (freeAddresses(subnet) < 1) {
    return failure('InsufficientFreeAddressesInSubnet', `Subnet ${subnet.id} has no free address for the NAT gateway`)
  }
  if (address && !gatewayOf(region, subnet.vpc)) {
    return failure('Gateway.NotAttached', `Network ${subnet.VpcId} has no Internet gateway attached`)
  }
  if (address?.AssociationId) {
    return failure('Resource.AlreadyAssociated', `Elastic IP address [${address.id}] is already associated`)
  }
  return undefined
}

function addManagedInterface(region: Region, gatewayId: string, plan: InterfacePlan): NetworkInterface {
  return Object.assign(addInterface(region, plan), {
    Description: `Interface for NAT Gateway ${gatewayId}`,
    // The SDK's type has natGateway, but this is what EC2 sends.
    InterfaceType: 'nat_gateway',
    RequesterManaged: true,
    SourceDestCheck: false,
    Attachment: {
      AttachmentId: newId('ela-attach'),
      DeviceIndex: 1,
      DeleteOnTermination: false,
      InstanceOwnerId: 'amazon-aws',
      Status: 'attached',
    },
  })
}

function addressesOf({ id, PrivateIpAddress, elasticAddress }: NetworkInterface): NatGateway['NatGatewayAddresses'] {
  const { AllocationId, AssociationId, PublicIp } = elasticAddress ?? {}
  const own = { NetworkInterfaceId: id, PrivateIp: PrivateIpAddress }
  return [{ ...own, AllocationId, AssociationId, PublicIp, IsPrimary: true, Status: 'succeeded' }]
}

function end(region: Region, gateway: NatGateway, State: 'deleted' | 'failed'): void {
  const { clock } = region.world
  if (gateway.networkInterface) removeInterface(region, gateway.networkInterface)
  Object.assign(gateway, { State, DeleteTime: clock.date(), networkInterface: undefined })
  clock.after(LISTED_SECONDS, () => gateway.State === State && region.natGateways.remove(gateway))
}

function addNatGateway(region: Region, request: Request<'CreateNatGateway'>): NatGateway {
  const { clock, faults } = region.world
  const { SubnetId, AllocationId, ConnectivityType = 'public', PrivateIpAddress, ...rest } = request
  const { AvailabilityMode = 'zonal', TagSpecifications, ClientToken, DryRun, ...unsupported } = rest
  refuseUnsupported('UnsupportedOperation', AvailabilityMode === 'zonal' ? unsupported : { AvailabilityMode })
  const subnet = region.subnets.get(SubnetId)
  const elasticAddress = elasticAddressFor(region, ConnectivityType, AllocationId)
  const Tags = tagsFor(request, 'natgateway')
  const plan = { subnet, groups: [], address: PrivateIpAddress }
  const failure = failureOf(region, subnet, elasticAddress)
  if (!failure) checkRoom(plan, 1)

  const gateway = region.natGateways.add((id) => ({
    id,
    networkInterface: failure ? undefined : addManagedInterface(region, id, plan),
    NatGatewayId: id,
    SubnetId,
    VpcId: subnet.vpc.id,
    State: 'pending',
    ConnectivityType,
    AvailabilityMode,
    CreateTime: clock.date(),
    NatGatewayAddresses: [{ AllocationId, IsPrimary: true, Status: elasticAddress ? 'associating' : 'assigning' }],
    Tags,
  }))
  const { networkInterface } = gateway
  if (networkInterface && elasticAddress) bindAddress(region, elasticAddress, networkInterface)

  clock.after(faults.natDelay ?? 0, () => {
    if (gateway.State !== 'pending') return
    if (networkInterface) {
      Object.assign(gateway, { State: 'available', NatGatewayAddresses: addressesOf(networkInterface) })
    } else {
      Object.assign(gateway, failure, { NatGatewayAddresses: [{ AllocationId, IsPrimary: true, Status: 'failed' }] })
      end(region, gateway, 'failed')
    }
  })
  return gateway
}

export const natGatewayActions = {
  CreateNatGateway(region, request) {
    const goneAt = ({ DeleteTime }: NatGateway) => DeleteTime && DeleteTime.getTime() / 1000
    const { made } = region.tokens.once('CreateNatGateway', request, () => addNatGateway(region, request), goneAt)
    return { NatGateway: made, ClientToken: request.ClientToken }
  },

  DescribeNatGateways(region, { NatGatewayIds: ids, Filter: Filters, ...paging }) {
    const listing = { items: region.natGateways.select(ids), filters: FILTERS, ids }
    const { items, NextToken } = page(region, { ...paging, Filters }, listing)
    return { NatGateways: items, NextToken }
  },

  DeleteNatGateway(region, { NatGatewayId }) {
    const { clock, faults } = region.world
    const gateway = region.natGateways.get(NatGatewayId)
    if (gateway.State !== 'deleting' && gateway.State !== 'deleted') {
      gateway.State = 'deleting'
      clock.after(faults.natDelay ?? 0, () => end(region, gateway, 'deleted'))
    }
    return { NatGatewayId }
  },
} satisfies Handlers
