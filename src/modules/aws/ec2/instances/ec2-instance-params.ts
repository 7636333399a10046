import type { _InstanceType, InstanceNetworkInterfaceSpecification, VolumeType } from '@aws-sdk/client-ec2'
import { unlessEmpty } from '../../../../core/lists.ts'
import { asBoolean } from '../../../../core/value.ts'
import { toText } from '../../../../python/text.ts'
import {
  type Arguments,
  anything,
  boolean,
  integer,
  listOf,
  oneOf,
  record,
  refused,
  text,
} from '../../../sdk/params.ts'
import { atMostOne } from '../../../sdk/read-arguments.ts'
import { pascalCase } from '../../results.ts'
import { filters, tagParams } from '../../shared-params.ts'
import type { Blueprint } from './blueprint.ts'
import { howMany } from './counts.ts'
import { alternatives, spotChoice } from './leeway-params.ts'

const OWN = 'Ansible lacks this parameter.'

const onOff = () => oneOf('enabled', 'disabled')

const interfaceParams = {
  assign_public_ip: boolean(),
  delete_on_termination: refused('An interface that outlives its instance would be left behind.', true),
  description: text(),
  device_index: integer(),
  groups: listOf(text()),
  ipv6_addresses: listOf(text()),
  private_ip_address: text(),
  private_ip_addresses: listOf(anything()),
  subnet_id: text(),
}

export const volumeParams = {
  device_name: text().describe('`root` stands for the root device of the image.'),
  virtual_name: text(),
  no_device: text(),
  ebs: record({
    volume_size: integer().strict(),
    volume_type: text(),
    iops: integer(),
    throughput: integer(),
    snapshot_id: text(),
    encrypted: boolean(),
    kms_key_id: text(),
    delete_on_termination: boolean(),
  }),
}

export const metadataParams = {
  http_endpoint: onOff().default('enabled'),
  http_tokens: oneOf('optional', 'required').default('optional'),
  http_put_response_hop_limit: integer().default(1),
  http_protocol_ipv6: onOff().default('disabled'),
  instance_metadata_tags: onOff().default('disabled'),
}

export const params = {
  state: oneOf('present', 'running', 'started', 'stopped', 'restarted', 'rebooted', 'terminated', 'absent').default(
    'present',
  ),
  name: text(),
  ...tagParams,
  instance_ids: listOf(text()),
  filters: filters(),
  count: howMany(),
  exact_count: howMany(),
  min_count: howMany().describe(
    `So many are enough, if EC2 has no more. With \`series\`, it is about the whole series. ${OWN}`,
  ),
  series: text().describe(
    `Under \`up\`, the items of a loop that are named SERIES-1, SERIES-2 and so on are launched together. ${OWN}`,
  ),
  protect: boolean().describe(`Under \`up\`, only \`--force\` terminates it. ${OWN}`),
  wait: boolean().default(true),
  wait_timeout: integer().default(600),
  image_id: text().describe('An AMI id, or an image name such as ubuntu-24.04.'),
  image: record({ id: text(), kernel: text(), ramdisk: text() }),
  launch_template: record({ id: text(), name: text(), version: text() }),
  instance_type: alternatives().describe('Of several, the first that EC2 has room for. Ansible takes only one.'),
  key_name: text(),
  stand_in_key: text().describe(
    "A public key that new instances get in place of `key_name`'s, through a key pair of its own. That is no drift. Ansible lacks this parameter.",
  ),
  user_data: text(),
  iam_instance_profile: text().aliases('instance_role'),
  volumes: listOf(record(volumeParams)),
  spot: spotChoice().describe(`Launch as a one-time spot instance. \`prefer\` falls back to on demand. ${OWN}`),
  vpc_subnet_id: text().aliases('subnet_id'),
  availability_zone: text(),
  subnets: alternatives().describe(`In place of \`vpc_subnet_id\`: the subnets to try, in order. ${OWN}`),
  zones: alternatives().describe(`The zones of the default VPC to try, in order. By default, all. ${OWN}`),
  security_group: text(),
  security_groups: listOf(text()),
  network: record({ ...interfaceParams, interfaces: listOf(anything()), source_dest_check: boolean() }),
  network_interfaces: listOf(record(interfaceParams)),
  network_interfaces_ids: listOf(record({ id: text().required(), device_index: integer() })),
  source_dest_check: boolean(),
  placement: record({
    affinity: text(),
    availability_zone: text(),
    group_name: text(),
    host_id: text(),
    host_resource_group_arn: text(),
    partition_number: integer(),
    tenancy: oneOf('dedicated', 'default', 'host'),
  }),
  placement_group: text(),
  tenancy: oneOf('dedicated', 'default'),
  cpu_credit_specification: oneOf('unlimited', 'standard'),
  cpu_options: record({ core_count: integer().required(), threads_per_core: integer().required() }),
  detailed_monitoring: boolean(),
  ebs_optimized: boolean(),
  hibernation_options: boolean(),
  instance_initiated_shutdown_behavior: oneOf('stop', 'terminate'),
  termination_protection: boolean(),
  metadata_options: record(metadataParams),
  http_tokens: oneOf('optional', 'required').describe(
    `Sets that one metadata option, and leaves the others to the image and the account. ${OWN}`,
  ),
  license_specifications: listOf(record({ license_configuration_arn: text().required() })),
  additional_info: text(),
  aap_callback: refused('Write the callback into user_data.').aliases('tower_callback'),
}
export type Args = Arguments<typeof params>

export const profileOf = (profile: string | undefined) =>
  profile ? { [profile.startsWith('arn:') ? 'Arn' : 'Name']: profile } : undefined

export function blueprintOf(args: Args): Blueprint {
  atMostOne(args, 'security_group', 'security_groups')
  atMostOne(args, 'network', 'network_interfaces', 'network_interfaces_ids')
  atMostOne(args, 'image', 'image_id')
  atMostOne(args, 'metadata_options', 'http_tokens')
  const { placement, launch_template: template, metadata_options: metadata, cpu_options: cpu } = args
  const Placement = {
    Affinity: placement?.affinity,
    AvailabilityZone: placement?.availability_zone || args.availability_zone || undefined,
    GroupName: placement?.group_name ?? args.placement_group,
    HostId: placement?.host_id,
    HostResourceGroupArn: placement?.host_resource_group_arn,
    PartitionNumber: placement?.partition_number,
    Tenancy: placement?.tenancy ?? args.tenancy,
  }
  return {
    tags: args.name ? new Map([...(args.tags ?? []), ['Name', args.name]]) : args.tags,
    purgeTags: args.purge_tags && args.tags !== undefined,
    sourceDestCheck: args.source_dest_check ?? args.network?.source_dest_check,
    protect: args.protect,
    hasBlankImage: (args.image_id ?? args.image?.id) === '',
    leeway: {
      types: args.instance_type ?? [],
      zones: unlessEmpty(args.zones),
      subnets: unlessEmpty(args.subnets),
      onDemand: args.spot === 'prefer',
      minCount: args.min_count,
    },
    request: {
      ImageId: args.image_id || args.image?.id,
      KernelId: args.image?.kernel,
      RamdiskId: args.image?.ramdisk,
      LaunchTemplate: template && {
        LaunchTemplateId: template.id,
        LaunchTemplateName: template.name,
        Version: template.version,
      },
      InstanceType: args.instance_type?.[0] as _InstanceType | undefined,
      KeyName: args.key_name || undefined,
      standInKey: args.stand_in_key || undefined,
      UserData: args.user_data,
      IamInstanceProfile: profileOf(args.iam_instance_profile),
      BlockDeviceMappings: args.volumes?.map(({ device_name, virtual_name, no_device, ebs }) => ({
        DeviceName: device_name,
        VirtualName: virtual_name,
        NoDevice: no_device,
        Ebs: ebs && {
          VolumeSize: ebs.volume_size,
          VolumeType: ebs.volume_type as VolumeType | undefined,
          Iops: ebs.iops,
          Throughput: ebs.throughput,
          SnapshotId: ebs.snapshot_id,
          Encrypted: ebs.encrypted,
          KmsKeyId: ebs.kms_key_id,
          DeleteOnTermination: ebs.delete_on_termination,
        },
      })),
      InstanceMarketOptions: args.spot
        ? { MarketType: 'spot', SpotOptions: { SpotInstanceType: 'one-time' } }
        : undefined,
      SubnetId: args.vpc_subnet_id || args.subnets?.[0],
      SecurityGroupIds: args.security_group ? [args.security_group] : args.security_groups,
      NetworkInterfaces: interfacesOf(args),
      Placement: Object.values(Placement).some((value) => value !== undefined) ? Placement : undefined,
      CreditSpecification: args.cpu_credit_specification && { CpuCredits: args.cpu_credit_specification },
      CpuOptions: cpu && { CoreCount: cpu.core_count, ThreadsPerCore: cpu.threads_per_core },
      Monitoring: args.detailed_monitoring === undefined ? undefined : { Enabled: args.detailed_monitoring },
      EbsOptimized: args.ebs_optimized,
      HibernationOptions: args.hibernation_options ? { Configured: true } : undefined,
      InstanceInitiatedShutdownBehavior: args.instance_initiated_shutdown_behavior,
      DisableApiTermination: args.termination_protection,
      MetadataOptions: metadata ? pascalCase(metadata) : args.http_tokens && { HttpTokens: args.http_tokens },
      LicenseSpecifications: args.license_specifications?.map((each) => ({
        LicenseConfigurationArn: each.license_configuration_arn,
      })),
      AdditionalInfo: args.additional_info,
    },
  }
}

function interfacesOf({ network, network_interfaces, network_interfaces_ids }: Args) {
  const attached =
    network_interfaces_ids?.map(({ id, device_index }, index) => ({
      NetworkInterfaceId: id,
      DeviceIndex: device_index ?? index,
    })) ??
    network?.interfaces?.map((each, DeviceIndex) => ({
      NetworkInterfaceId: toText(each instanceof Map ? (each.get('id') ?? '') : each),
      DeviceIndex,
    }))
  const all = attached ?? (network ? [network] : network_interfaces)?.map(newInterface)
  return unlessEmpty(all)
}

function newInterface(given: Arguments<typeof interfaceParams>, index: number): InstanceNetworkInterfaceSpecification {
  return {
    DeviceIndex: given.device_index ?? index,
    DeleteOnTermination: true,
    AssociatePublicIpAddress: given.assign_public_ip,
    Description: given.description,
    Groups: given.groups,
    SubnetId: given.subnet_id,
    PrivateIpAddress: given.private_ip_address,
    Ipv6Addresses: given.ipv6_addresses?.map((Ipv6Address) => ({ Ipv6Address })),
    PrivateIpAddresses: given.private_ip_addresses?.map((each) =>
      each instanceof Map
        ? {
            PrivateIpAddress: toText(each.get('private_ip_address') ?? ''),
            Primary: asBoolean(each.get('primary')) === true,
          }
        : { PrivateIpAddress: toText(each) },
    ),
  }
}
