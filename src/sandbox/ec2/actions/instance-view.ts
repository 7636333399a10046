import type { InstanceStateName, Reservation } from '@aws-sdk/client-ec2'
import { TAG_FILTERS } from '../filters.ts'
import type { Instance } from '../records.ts'
import type { Region } from '../region.ts'
import { interfaceView } from './interface-view.ts'
import { INTERFACE_FILTERS } from './interfaces.ts'
import { attachmentOf } from './volumes.ts'

const STATE_CODES = { pending: 0, running: 16, 'shutting-down': 32, terminated: 48, stopping: 64, stopped: 80 }

export const stateOf = (Name: InstanceStateName) => ({ Name, Code: STATE_CODES[Name] })

export const INSTANCE_FILTERS = {
  ...TAG_FILTERS,
  ...Object.fromEntries(
    Object.entries(INTERFACE_FILTERS).map(([name, path]) => [`network-interface.${name}`, `NetworkInterfaces.${path}`]),
  ),
  architecture: 'Architecture',
  'availability-zone': 'Placement.AvailabilityZone',
  'block-device-mapping.delete-on-termination': 'BlockDeviceMappings.Ebs.DeleteOnTermination',
  'block-device-mapping.device-name': 'BlockDeviceMappings.DeviceName',
  'block-device-mapping.status': 'BlockDeviceMappings.Ebs.Status',
  'block-device-mapping.volume-id': 'BlockDeviceMappings.Ebs.VolumeId',
  'client-token': 'ClientToken',
  'dns-name': 'PublicDnsName',
  'ebs-optimized': 'EbsOptimized',
  'group-id': 'SecurityGroups.GroupId',
  'group-name': 'SecurityGroups.GroupName',
  hypervisor: 'Hypervisor',
  'iam-instance-profile.arn': 'IamInstanceProfile.Arn',
  'image-id': 'ImageId',
  'instance-id': 'InstanceId',
  'instance-lifecycle': 'InstanceLifecycle',
  'instance-state-code': 'State.Code',
  'instance-state-name': 'State.Name',
  'instance-type': 'InstanceType',
  'instance.group-id': 'SecurityGroups.GroupId',
  'instance.group-name': 'SecurityGroups.GroupName',
  'ip-address': 'PublicIpAddress',
  'key-name': 'KeyName',
  'launch-index': 'AmiLaunchIndex',
  'launch-time': 'LaunchTime',
  'metadata-options.http-endpoint': 'MetadataOptions.HttpEndpoint',
  'metadata-options.http-tokens': 'MetadataOptions.HttpTokens',
  'monitoring-state': 'Monitoring.State',
  'owner-id': 'ownerId',
  'placement-group-name': 'Placement.GroupName',
  platform: 'Platform',
  'platform-details': 'PlatformDetails',
  'private-dns-name': 'PrivateDnsName',
  'private-ip-address': 'PrivateIpAddress',
  'reservation-id': 'reservationId',
  'root-device-name': 'RootDeviceName',
  'root-device-type': 'RootDeviceType',
  'source-dest-check': 'SourceDestCheck',
  'spot-instance-request-id': 'SpotInstanceRequestId',
  'state-reason-code': 'StateReason.Code',
  'subnet-id': 'SubnetId',
  tenancy: 'Placement.Tenancy',
  'virtualization-type': 'VirtualizationType',
  'vpc-id': 'VpcId',
}

/** A terminated instance has no interface, and so no address, subnet or groups. */
export function instanceView(region: Region, instance: Instance) {
  const NetworkInterfaces = instance.interfaces.map((each) => interfaceView(region, each))
  const [primary] = NetworkInterfaces
  return {
    ...instance,
    ownerId: region.accountId,
    State: stateOf(instance.state),
    StateTransitionReason: instance.StateReason?.Message?.replace(/^.*: /, '') ?? '',
    NetworkInterfaces,
    SubnetId: primary?.SubnetId,
    VpcId: primary?.VpcId,
    SecurityGroups: primary?.Groups ?? [],
    SourceDestCheck: primary?.SourceDestCheck,
    PrivateIpAddress: primary?.PrivateIpAddress,
    PrivateDnsName: primary?.PrivateDnsName ?? '',
    PublicIpAddress: primary?.Association?.PublicIp,
    PublicDnsName: primary?.Association?.PublicDnsName ?? '',
    BlockDeviceMappings: instance.volumes.map((volume) => {
      const { Device, AttachTime, DeleteOnTermination } = attachmentOf(volume, instance) ?? {}
      return {
        DeviceName: Device,
        Ebs: { VolumeId: volume.id, Status: 'attached' as const, AttachTime, DeleteOnTermination },
      }
    }),
  }
}

export type InstanceView = ReturnType<typeof instanceView>

export function reservationsOf(views: readonly InstanceView[]): Reservation[] {
  const reservations = new Map<string, Reservation>()
  for (const view of views) {
    const { reservationId: ReservationId, ownerId: OwnerId } = view
    const reservation = reservations.get(ReservationId) ?? { ReservationId, OwnerId, Groups: [], Instances: [] }
    reservations.set(ReservationId, reservation)
    reservation.Instances?.push(view)
  }
  return [...reservations.values()]
}
