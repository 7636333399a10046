import type { _InstanceType, BlockDeviceMapping, Filter, VolumeType } from '@aws-sdk/client-ec2'
import { exactly, withTags } from '../../../aws/ec2/filters.ts'
import type { Value } from '../../../core/value.ts'
import { parseLiteral } from '../../../python/literal.ts'
import { toText } from '../../../python/text.ts'
import { parseDictText } from '../../sdk/dict-text.ts'
import {
  type Arguments,
  anything,
  boolean,
  integer,
  listOf,
  oneOf,
  openRecord,
  refused,
  text,
} from '../../sdk/params.ts'
import { atMostOne } from '../../sdk/read-arguments.ts'
import type { Blueprint } from '../ec2/instances/blueprint.ts'
import { howMany } from '../ec2/instances/counts.ts'
import { profileOf } from '../ec2/instances/ec2-instance-params.ts'
import { tags } from '../shared-params.ts'

const volumeParams = {
  device_name: text().required(),
  volume_size: integer().strict(),
  volume_type: text().aliases('device_type'),
  iops: integer(),
  snapshot: text(),
  ephemeral: text(),
  encrypted: boolean(),
  delete_on_termination: boolean(),
}

/** A key, a dictionary, a list of either, or text that holds one of these. */
function countFilters(given: Value): Filter[] {
  if (Array.isArray(given)) return given.flatMap(countFilters)
  if (given instanceof Map) return withTags(Array.from(given, ([key, value]) => [toText(key), toText(value)]))
  const written = toText(given).trim()
  const parsed = written.startsWith('[') ? parseLiteral(written) : parseDictText(written)
  return parsed === undefined ? exactly({ 'tag-key': written }) : countFilters(parsed)
}

export const params = {
  state: oneOf('present', 'absent', 'running', 'stopped', 'restarted').default('present'),
  image: text(),
  instance_type: text().aliases('type'),
  key_name: text().aliases('keypair'),
  id: text().describe('A client token: launches with the same id happen once.'),
  count: howMany(),
  exact_count: howMany(),
  count_tag: anything().map(countFilters),
  instance_tags: tags(),
  instance_ids: listOf(text()).aliases('instance_id'),
  wait: boolean().default(false),
  wait_timeout: integer().default(300),
  user_data: text(),
  instance_profile_name: text(),
  volumes: listOf(openRecord(volumeParams)).describe(
    'Other keys of a volume get a warning. The module never read them.',
  ),
  zone: text().aliases('aws_zone', 'ec2_zone'),
  group: listOf(text()).aliases('groups'),
  group_id: listOf(text()),
  vpc_subnet_id: text(),
  assign_public_ip: boolean(),
  private_ip: text(),
  source_dest_check: boolean(),
  network_interfaces: listOf(text()).aliases('network_interface'),
  kernel: text(),
  ramdisk: text(),
  monitoring: boolean(),
  ebs_optimized: boolean(),
  tenancy: oneOf('default', 'dedicated'),
  placement_group: text(),
  termination_protection: boolean(),
  instance_initiated_shutdown_behavior: oneOf('stop', 'terminate'),
  spot_price: text(),
  spot_type: oneOf('one-time', 'persistent').default('one-time'),
  spot_wait_timeout: integer().default(600).describe('Takes the place of wait_timeout for a spot launch.'),
  spot_launch_group: refused('RunInstances has no launch groups.'),
}
export type Args = Arguments<typeof params>

export function blueprintOf(args: Args): Blueprint {
  atMostOne(args, 'network_interfaces', 'assign_public_ip')
  const { zone, tenancy, placement_group, spot_price, spot_type } = args
  const ownInterface = args.assign_public_ip !== undefined || args.private_ip
  const InstanceInterruptionBehavior = spot_type === 'persistent' ? 'stop' : undefined
  return {
    tags: args.instance_tags,
    purgeTags: false,
    sourceDestCheck: args.source_dest_check,
    request: {
      ImageId: args.image || undefined,
      InstanceType: (args.instance_type || undefined) as _InstanceType | undefined,
      KeyName: args.key_name || undefined,
      ClientToken: args.id || undefined,
      UserData: args.user_data,
      IamInstanceProfile: profileOf(args.instance_profile_name),
      // A size of 0 was the way to leave a volume out.
      BlockDeviceMappings: args.volumes
        ?.map(({ args }) => args)
        .filter(({ volume_size }) => volume_size !== 0)
        .map(mappingOf),
      SubnetId: args.vpc_subnet_id || undefined,
      SecurityGroupIds: [...(args.group ?? []), ...(args.group_id ?? [])].map((group) => group.trim()),
      NetworkInterfaces:
        args.network_interfaces?.map((NetworkInterfaceId, DeviceIndex) => ({ NetworkInterfaceId, DeviceIndex })) ??
        (ownInterface
          ? [
              {
                DeviceIndex: 0,
                DeleteOnTermination: true,
                AssociatePublicIpAddress: args.assign_public_ip,
                PrivateIpAddress: args.private_ip || undefined,
              },
            ]
          : undefined),
      Placement:
        zone || tenancy || placement_group
          ? { AvailabilityZone: zone || undefined, Tenancy: tenancy, GroupName: placement_group }
          : undefined,
      KernelId: args.kernel,
      RamdiskId: args.ramdisk,
      Monitoring: args.monitoring === undefined ? undefined : { Enabled: args.monitoring },
      EbsOptimized: args.ebs_optimized,
      DisableApiTermination: args.termination_protection,
      InstanceInitiatedShutdownBehavior: args.instance_initiated_shutdown_behavior,
      InstanceMarketOptions: spot_price
        ? {
            MarketType: 'spot',
            SpotOptions: { MaxPrice: spot_price, SpotInstanceType: spot_type, InstanceInterruptionBehavior },
          }
        : undefined,
    },
  }
}

function mappingOf(volume: Arguments<typeof volumeParams>): BlockDeviceMapping {
  if (volume.ephemeral) return { DeviceName: volume.device_name, VirtualName: volume.ephemeral }
  return {
    DeviceName: volume.device_name,
    Ebs: {
      VolumeSize: volume.volume_size,
      VolumeType: volume.volume_type as VolumeType | undefined,
      Iops: volume.iops,
      SnapshotId: volume.snapshot,
      Encrypted: volume.encrypted,
      DeleteOnTermination: volume.delete_on_termination,
    },
  }
}
