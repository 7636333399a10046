import { ApiError } from '../../api/api-error.ts'
import { given, invalidCombination, invalidValue } from '../errors.ts'
import { applyFilters, TAG_FILTERS } from '../filters.ts'
import type { Address, NetworkInterface } from '../records.ts'
import type { Region } from '../region.ts'
import { newId } from '../table.ts'
import { gatewayOf } from './gateways.ts'
import type { Handlers, Request } from './handlers.ts'
import { publicAddressOf } from './interface-view.ts'
import { tagsFor } from './tags.ts'

const FILTERS = {
  ...TAG_FILTERS,
  'allocation-id': 'AllocationId',
  'association-id': 'AssociationId',
  domain: 'Domain',
  'instance-id': 'InstanceId',
  'network-border-group': 'NetworkBorderGroup',
  'network-interface-id': 'NetworkInterfaceId',
  'network-interface-owner-id': 'NetworkInterfaceOwnerId',
  'private-ip-address': 'PrivateIpAddress',
  'public-ip': 'PublicIp',
}

/** Gives a running instance the automatic address that it is due, and notes where it now answers. */
export function refreshPublicAddress({ world }: Region, networkInterface: NetworkInterface): void {
  const { instance, elasticAddress } = networkInterface
  if (!instance || instance.interfaces[0] !== networkInterface) return
  const due = !elasticAddress && instance.wantsPublicAddress && instance.state === 'running'
  networkInterface.automaticAddress = due ? (networkInterface.automaticAddress ?? world.newPublicAddress()) : undefined
  const address = publicAddressOf(networkInterface)
  if (address) world.directory.note(address, instance)
}

export function unbindAddress(region: Region, address: Address): void {
  const networkInterface = region.interfaces.peek(address.NetworkInterfaceId)
  address.AssociationId = address.NetworkInterfaceId = address.NetworkInterfaceOwnerId = undefined
  address.PrivateIpAddress = undefined
  if (!networkInterface) return
  networkInterface.elasticAddress = undefined
  refreshPublicAddress(region, networkInterface)
}

export function bindAddress(region: Region, address: Address, target: NetworkInterface): void {
  target.elasticAddress = Object.assign(address, {
    AssociationId: newId('eipassoc'),
    NetworkInterfaceId: target.id,
    NetworkInterfaceOwnerId: region.accountId,
    PrivateIpAddress: target.PrivateIpAddress,
  })
  refreshPublicAddress(region, target)
}

/** EC2 refuses to touch a NAT gateway's interface or address, in words that suggest a missing permission. */
export function checkNotManaged(networkInterface: NetworkInterface | undefined): void {
  if (networkInterface?.RequesterManaged) {
    throw new ApiError('AuthFailure', 'You do not have permission to access the specified resource.')
  }
}

function addressAt(region: Region, publicIp: string): Address {
  const address = region.addresses.visible().find(({ PublicIp }) => PublicIp === publicIp)
  if (!address) throw new ApiError('InvalidAddress.NotFound', `Address '${publicIp}' not found.`)
  return address
}

const addressOf = (region: Region, { AllocationId, PublicIp }: Request<'ReleaseAddress'>) =>
  AllocationId ? region.addresses.get(AllocationId) : addressAt(region, given(PublicIp, 'AllocationId'))

function targetOf(region: Region, { InstanceId, NetworkInterfaceId }: Request<'AssociateAddress'>): NetworkInterface {
  if (InstanceId && NetworkInterfaceId) throw invalidCombination('Name an instance or an interface, not both')
  if (!InstanceId) return region.interfaces.get(NetworkInterfaceId)
  const { state, interfaces } = region.instances.get(InstanceId)
  const [primary, second] = interfaces
  if (!primary || (state !== 'running' && state !== 'stopped')) {
    throw new ApiError('IncorrectInstanceState', `The ${state} instance '${InstanceId}' cannot take an address`)
  }
  if (second) throw new ApiError('InvalidInstanceID', `The instance '${InstanceId}' has several interfaces: name one`)
  return primary
}

export const addressActions = {
  AllocateAddress(region, request) {
    const Tags = tagsFor(request, 'elastic-ip')
    return region.addresses.add((id) => ({
      id,
      AllocationId: id,
      PublicIp: region.world.newPublicAddress(),
      Domain: 'vpc',
      PublicIpv4Pool: request.PublicIpv4Pool ?? 'amazon',
      NetworkBorderGroup: region.name,
      Tags,
    }))
  },

  DescribeAddresses(region, { AllocationIds, PublicIps, Filters }) {
    const addresses = PublicIps?.map((each) => addressAt(region, each)) ?? region.addresses.select(AllocationIds)
    const views = addresses.map((address) => ({
      ...address,
      InstanceId: region.interfaces.peek(address.NetworkInterfaceId)?.instance?.id,
    }))
    return { Addresses: applyFilters(views, Filters, FILTERS) }
  },

  AssociateAddress(region, request) {
    const address = addressOf(region, request)
    const target = targetOf(region, request)
    if (request.PrivateIpAddress && request.PrivateIpAddress !== target.PrivateIpAddress) {
      throw invalidValue(`${request.PrivateIpAddress} is not an address of ${target.id}`)
    }
    if (!gatewayOf(region, target.subnet.vpc)) {
      throw new ApiError('Gateway.NotAttached', `Network ${target.VpcId} is not attached to any internet gateway`)
    }
    checkNotManaged(target)
    if (target.elasticAddress === address) return address
    if (address.AssociationId && request.AllowReassociation === false) {
      throw new ApiError(
        'Resource.AlreadyAssociated',
        `${address.id} is already associated with ${address.NetworkInterfaceId}`,
      )
    }
    checkNotManaged(region.interfaces.peek(address.NetworkInterfaceId))
    unbindAddress(region, address)
    if (target.elasticAddress) unbindAddress(region, target.elasticAddress)
    bindAddress(region, address, target)
    return address
  },

  DisassociateAddress(region, { AssociationId, PublicIp }) {
    const address = AssociationId
      ? region.addresses.all().find((each) => each.AssociationId === AssociationId)
      : addressAt(region, given(PublicIp, 'AssociationId'))
    if (!address) {
      throw new ApiError('InvalidAssociationID.NotFound', `The association ID '${AssociationId}' does not exist`)
    }
    checkNotManaged(region.interfaces.peek(address.NetworkInterfaceId))
    unbindAddress(region, address)
  },

  ReleaseAddress(region, request) {
    const address = addressOf(region, request)
    checkNotManaged(region.interfaces.peek(address.NetworkInterfaceId))
    if (address.AssociationId) throw new ApiError('InvalidIPAddress.InUse', `Address ${address.PublicIp} is in use.`)
    region.addresses.remove(address)
  },
} satisfies Handlers
