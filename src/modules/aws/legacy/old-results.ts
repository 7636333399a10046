import type { Instance } from '@aws-sdk/client-ec2'
import { tagsOf, userTagsOf } from '../../../aws/tags.ts'
import { type Fields, toDict } from '../../../core/value.ts'

// The modules that were built on boto 2 give every key, with null for what an instance lacks.
function commonFields(instance: Instance, region: string) {
  return {
    id: instance.InstanceId,
    region,
    state: instance.State?.Name,
    image_id: instance.ImageId,
    key_name: instance.KeyName ?? null,
    launch_time: instance.LaunchTime?.toISOString() ?? null,
    ami_launch_index: String(instance.AmiLaunchIndex ?? 0),
    architecture: instance.Architecture ?? null,
    hypervisor: instance.Hypervisor ?? null,
    kernel: instance.KernelId ?? null,
    ramdisk: instance.RamdiskId ?? null,
    public_dns_name: instance.PublicDnsName ?? '',
    private_dns_name: instance.PrivateDnsName ?? '',
    root_device_name: instance.RootDeviceName ?? null,
    root_device_type: instance.RootDeviceType ?? null,
    virtualization_type: instance.VirtualizationType ?? null,
    ebs_optimized: instance.EbsOptimized ?? false,
  }
}

const devicesOf = ({ BlockDeviceMappings = [] }: Instance) =>
  BlockDeviceMappings.map(({ DeviceName = '', Ebs }) => ({
    name: DeviceName,
    attachedAt: Ebs?.AttachTime?.toISOString(),
    fields: { status: Ebs?.Status, volume_id: Ebs?.VolumeId, delete_on_termination: Ebs?.DeleteOnTermination },
  }))

/** As the `ec2` module gave it. */
export function oldInstanceFields(instance: Instance, region: string): Fields {
  return {
    ...commonFields(instance, region),
    public_ip: instance.PublicIpAddress || null,
    private_ip: instance.PrivateIpAddress || null,
    dns_name: instance.PublicDnsName ?? '',
    state_code: instance.State?.Code,
    instance_type: instance.InstanceType,
    placement: instance.Placement?.AvailabilityZone,
    tenancy: instance.Placement?.Tenancy ?? 'default',
    tags: userTagsOf(instance),
    groups: new Map(instance.SecurityGroups?.map(({ GroupId = '', GroupName = '' }) => [GroupId, GroupName])),
    block_device_mapping: new Map(devicesOf(instance).map(({ name, fields }) => [name, toDict(fields)])),
  }
}

/** As `ec2_remote_facts` gave it. */
export function remoteFactsFields(instance: Instance, region: string): Fields {
  const { IamInstanceProfile: profile, NetworkInterfaces = [], SecurityGroups = [] } = instance
  return {
    ...commonFields(instance, region),
    public_ip_address: instance.PublicIpAddress || null,
    private_ip_address: instance.PrivateIpAddress || null,
    vpc_id: instance.VpcId ?? null,
    client_token: instance.ClientToken ?? '',
    monitoring_state: instance.Monitoring?.State ?? null,
    source_destination_check: instance.SourceDestCheck ?? null,
    spot_instance_request_id: instance.SpotInstanceRequestId ?? null,
    instance_profile: profile ? { arn: profile.Arn, id: profile.Id } : null,
    placement: { zone: instance.Placement?.AvailabilityZone, tenancy: instance.Placement?.Tenancy },
    tags: tagsOf(instance),
    groups: SecurityGroups.map(({ GroupId, GroupName }) => ({ id: GroupId, name: GroupName })),
    interfaces: NetworkInterfaces.map((each) => ({ id: each.NetworkInterfaceId, mac_address: each.MacAddress })),
    block_device_mapping: devicesOf(instance).map(({ name, attachedAt, fields }) => ({
      device_name: name,
      attach_time: attachedAt,
      ...fields,
    })),
  }
}
