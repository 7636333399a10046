import { randomBytes } from 'node:crypto'
import { isIPv4 } from 'node:net'
import type { Tag } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { addressNumber, addressText, parseBlock } from '../cidr.ts'
import { invalidValue } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { Instance, NetworkInterface, SecurityGroup, Subnet } from '../records.ts'
import type { Region } from '../region.ts'
import { newId } from '../table.ts'
import { checkNotManaged, unbindAddress } from './addresses.ts'
import type { Handlers } from './handlers.ts'
import { interfaceView } from './interface-view.ts'
import { groupsIn } from './lookups.ts'
import { freeAddresses } from './subnets.ts'
import { tagsFor } from './tags.ts'

export const INTERFACE_FILTERS = {
  'network-interface-id': 'NetworkInterfaceId',
  'subnet-id': 'SubnetId',
  'vpc-id': 'VpcId',
  'availability-zone': 'AvailabilityZone',
  description: 'Description',
  status: 'Status',
  'group-id': 'Groups.GroupId',
  'group-name': 'Groups.GroupName',
  'mac-address': 'MacAddress',
  'owner-id': 'OwnerId',
  'private-ip-address': 'PrivateIpAddress',
  'private-dns-name': 'PrivateDnsName',
  'source-dest-check': 'SourceDestCheck',
  'addresses.private-ip-address': 'PrivateIpAddresses.PrivateIpAddress',
  'addresses.association.public-ip': 'Association.PublicIp',
  'association.public-ip': 'Association.PublicIp',
  'association.allocation-id': 'Association.AllocationId',
  'attachment.attachment-id': 'Attachment.AttachmentId',
  'attachment.instance-id': 'Attachment.InstanceId',
  'attachment.device-index': 'Attachment.DeviceIndex',
  'attachment.status': 'Attachment.Status',
  'attachment.delete-on-termination': 'Attachment.DeleteOnTermination',
}

export interface InterfacePlan {
  readonly subnet: Subnet
  readonly groups: SecurityGroup[]
  readonly address: string | undefined
  readonly Description?: string | undefined
  readonly Tags?: Tag[] | undefined
}

/** Fails unless `count` interfaces can be made to this plan. */
export function checkRoom({ subnet, address }: InterfacePlan, count: number): void {
  if (freeAddresses(subnet) < count) {
    throw new ApiError(
      'InsufficientFreeAddressesInSubnet',
      `There are not enough free addresses in subnet '${subnet.id}'`,
    )
  }
  if (address === undefined) return
  const { first, size } = parseBlock(subnet.CidrBlock)
  const offset = isIPv4(address) ? addressNumber(address) - first : -1
  if (offset < 4 || offset >= size - 1) throw invalidValue(`Address ${address} is not a usable address of ${subnet.id}`)
  if (count > 1 || subnet.addressesInUse.has(address)) {
    throw new ApiError('InvalidIPAddress.InUse', `Address ${address} is in use.`)
  }
}

function nextFreeAddress({ world }: Region, { CidrBlock, addressesInUse }: Subnet): string {
  const { first, size } = parseBlock(CidrBlock)
  for (let offset = world.nextOffsetIn.get(CidrBlock) ?? 0; ; offset++) {
    const address = addressText(first + 4 + (offset % (size - 5)))
    if (addressesInUse.has(address)) continue
    world.nextOffsetIn.set(CidrBlock, offset + 1)
    return address
  }
}

export function addInterface(region: Region, plan: InterfacePlan): NetworkInterface {
  checkRoom(plan, 1)
  const { subnet, groups, address = nextFreeAddress(region, subnet), Description = '', Tags } = plan
  subnet.addressesInUse.add(address)
  return region.interfaces.add((id) => ({
    id,
    subnet,
    groups,
    NetworkInterfaceId: id,
    SubnetId: subnet.id,
    VpcId: subnet.VpcId,
    AvailabilityZone: subnet.AvailabilityZone,
    OwnerId: region.accountId,
    InterfaceType: 'interface',
    MacAddress: `02${randomBytes(5).toString('hex').replace(/../g, ':$&')}`,
    PrivateIpAddress: address,
    Ipv6Addresses: [],
    SourceDestCheck: true,
    RequesterManaged: false,
    Description,
    Tags,
  }))
}

export function removeInterface(region: Region, networkInterface: NetworkInterface): void {
  if (networkInterface.elasticAddress) unbindAddress(region, networkInterface.elasticAddress)
  networkInterface.subnet.addressesInUse.delete(networkInterface.PrivateIpAddress)
  region.interfaces.remove(networkInterface)
}

export function checkDetached({ id, Attachment }: NetworkInterface): void {
  if (Attachment) throw new ApiError('InvalidNetworkInterface.InUse', `Interface: [${id}] in use.`)
}

export function attachInterface(
  region: Region,
  networkInterface: NetworkInterface,
  instance: Instance,
  how: { DeviceIndex: number | undefined; DeleteOnTermination: boolean },
): void {
  networkInterface.instance = instance
  networkInterface.Attachment = {
    ...how,
    AttachmentId: newId('eni-attach'),
    AttachTime: region.world.clock.date(),
    InstanceId: instance.id,
    InstanceOwnerId: region.accountId,
    Status: 'attached',
  }
  instance.interfaces.push(networkInterface)
  region.world.directory.note(networkInterface.PrivateIpAddress, instance)
}

export function detachInterface(networkInterface: NetworkInterface): void {
  const { instance } = networkInterface
  if (instance) instance.interfaces = instance.interfaces.filter((each) => each !== networkInterface)
  networkInterface.instance = networkInterface.Attachment = undefined
}

export const interfaceActions = {
  CreateNetworkInterface(region, request) {
    const { made } = region.tokens.once('CreateNetworkInterface', request, () => {
      const subnet = region.subnets.get(request.SubnetId)
      const { PrivateIpAddress: address, Description } = request
      const groups = groupsIn(region, subnet.vpc, request.Groups)
      return addInterface(region, { subnet, groups, address, Description, Tags: tagsFor(request, 'network-interface') })
    })
    return { NetworkInterface: interfaceView(region, made) }
  },

  DescribeNetworkInterfaces(region, request) {
    const ids = request.NetworkInterfaceIds
    const views = region.interfaces.select(ids).map((each) => interfaceView(region, each))
    const { items, NextToken } = page(region, request, {
      items: views,
      filters: { ...TAG_FILTERS, ...INTERFACE_FILTERS, 'interface-type': 'InterfaceType' },
      ids,
    })
    return { NetworkInterfaces: items, NextToken }
  },

  DeleteNetworkInterface(region, { NetworkInterfaceId }) {
    const networkInterface = region.interfaces.get(NetworkInterfaceId)
    checkDetached(networkInterface)
    removeInterface(region, networkInterface)
  },

  AttachNetworkInterface(region, { NetworkInterfaceId, InstanceId, DeviceIndex }) {
    const networkInterface = region.interfaces.get(NetworkInterfaceId)
    const instance = region.instances.get(InstanceId)
    checkDetached(networkInterface)
    if (instance.state !== 'running' && instance.state !== 'stopped') {
      throw new ApiError('IncorrectInstanceState', `The instance '${InstanceId}' is neither running nor stopped`)
    }
    if (instance.Placement.AvailabilityZone !== networkInterface.AvailabilityZone) {
      throw invalidValue(`${NetworkInterfaceId} and ${InstanceId} are in different zones`)
    }
    if (instance.interfaces.some(({ Attachment }) => Attachment?.DeviceIndex === DeviceIndex)) {
      throw invalidValue(`Instance '${InstanceId}' already has an interface at device index '${DeviceIndex}'`)
    }
    attachInterface(region, networkInterface, instance, { DeviceIndex, DeleteOnTermination: false })
    return { AttachmentId: networkInterface.Attachment?.AttachmentId }
  },

  DetachNetworkInterface(region, { AttachmentId }) {
    const networkInterface = region.interfaces.all().find(({ Attachment }) => Attachment?.AttachmentId === AttachmentId)
    if (!networkInterface) {
      throw new ApiError('InvalidAttachmentID.NotFound', `The attachment '${AttachmentId}' does not exist`)
    }
    if (networkInterface.RequesterManaged) {
      throw new ApiError('OperationNotPermitted', "You are not allowed to manage 'ela-attach' attachments.")
    }
    if (networkInterface.Attachment?.DeviceIndex === 0) {
      throw new ApiError('OperationNotPermitted', 'The interface at device index 0 cannot be detached')
    }
    detachInterface(networkInterface)
  },

  ModifyNetworkInterfaceAttribute(region, { NetworkInterfaceId, Groups, SourceDestCheck, Description, Attachment }) {
    const found = region.interfaces.get(NetworkInterfaceId)
    checkNotManaged(found)
    if (Groups) found.groups = groupsIn(region, found.subnet.vpc, Groups)
    if (SourceDestCheck) found.SourceDestCheck = SourceDestCheck.Value
    if (Description) found.Description = Description.Value
    if (Attachment && found.Attachment) found.Attachment.DeleteOnTermination = Attachment.DeleteOnTermination
  },
} satisfies Handlers
