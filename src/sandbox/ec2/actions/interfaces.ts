import { randomBytes } from 'node:crypto'
import type { Tag } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { invalidValue } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { Instance, NetworkInterface, SecurityGroup } from '../records.ts'
import type { Region } from '../region.ts'
import { newId } from '../table.ts'
import { checkNotManaged, unbindAddress } from './addresses.ts'
import type { Handlers } from './handlers.ts'
import { interfaceView } from './interface-view.ts'
import { groupsIn } from './lookups.ts'
import { addressesIn, checkRoom, takeAddresses, type WantedAddresses } from './private-addresses.ts'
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
  'addresses.primary': 'PrivateIpAddresses.Primary',
  'ipv6-addresses.ipv6-address': 'Ipv6Addresses.Ipv6Address',
  'attachment.attachment-id': 'Attachment.AttachmentId',
  'attachment.instance-id': 'Attachment.InstanceId',
  'attachment.device-index': 'Attachment.DeviceIndex',
  'attachment.status': 'Attachment.Status',
  'attachment.delete-on-termination': 'Attachment.DeleteOnTermination',
}

export interface InterfacePlan extends WantedAddresses {
  readonly groups: SecurityGroup[]
  readonly Description?: string | undefined
  readonly Tags?: Tag[] | undefined
}

export function addInterface(region: Region, plan: InterfacePlan): NetworkInterface {
  checkRoom(plan, 1)
  const { subnet, groups, Description = '', Tags } = plan
  const { address, secondaryAddresses, Ipv6Addresses } = takeAddresses(region, plan)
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
    secondaryAddresses,
    Ipv6Addresses,
    SourceDestCheck: true,
    RequesterManaged: false,
    Description,
    Tags,
  }))
}

export function removeInterface(region: Region, networkInterface: NetworkInterface): void {
  if (networkInterface.elasticAddress) unbindAddress(region, networkInterface.elasticAddress)
  const { subnet, PrivateIpAddress, secondaryAddresses } = networkInterface
  for (const address of [PrivateIpAddress, ...secondaryAddresses]) subnet.addressesInUse.delete(address)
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
      const { Description } = request
      const groups = groupsIn(region, subnet.vpc, request.Groups)
      const Tags = tagsFor(request, 'network-interface')
      return addInterface(region, { subnet, groups, Description, Tags, ...addressesIn(request) })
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
