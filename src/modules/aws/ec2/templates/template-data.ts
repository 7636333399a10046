// What a launch template says of its instances. The parameters are EC2's fields in snake case.

import type { RequestLaunchTemplateData } from '@aws-sdk/client-ec2'
import { tagList } from '../../../../aws/tags.ts'
import type { Arguments } from '../../../sdk/params.ts'
import { boolean, integer, listOf, oneOf, record, text } from '../../../sdk/params.ts'
import { pascalCase } from '../../results.ts'
import { tags } from '../../shared-params.ts'
import { metadataParams, profileOf, volumeParams } from '../instances/ec2-instance-params.ts'

export const dataParams = {
  image_id: text(),
  instance_type: text(),
  key_name: text(),
  user_data: text().describe('In base64.'),
  iam_instance_profile: text(),
  security_groups: listOf(text()),
  security_group_ids: listOf(text()),
  block_device_mappings: listOf(record(volumeParams)),
  network_interfaces: listOf(
    record({
      associate_public_ip_address: boolean(),
      delete_on_termination: boolean(),
      description: text(),
      device_index: integer(),
      groups: listOf(text()),
      ipv6_address_count: integer(),
      ipv6_addresses: listOf(text().map((ipv6_address) => ({ ipv6_address }))),
      network_interface_id: text(),
      private_ip_address: text(),
      subnet_id: text(),
    }),
  ),
  placement: record({
    affinity: text(),
    availability_zone: text(),
    group_name: text(),
    host_id: text(),
    tenancy: text(),
  }),
  instance_market_options: record({
    market_type: text(),
    spot_options: record({
      block_duration_minutes: integer(),
      instance_interruption_behavior: oneOf('hibernate', 'stop', 'terminate'),
      max_price: text(),
      spot_instance_type: oneOf('one-time', 'persistent'),
    }),
  }),
  tag_specifications: listOf(
    record({
      resource_type: oneOf('instance', 'volume', 'network-interface', 'spot-instances-request').default('instance'),
      tags: tags().map(tagList),
    }),
  ),
  metadata_options: record(metadataParams),
  cpu_options: record({ core_count: integer(), threads_per_core: integer() }),
  credit_specification: record({ cpu_credits: text() }),
  monitoring: record({ enabled: boolean() }),
  elastic_gpu_specifications: listOf(record({ type: text() })),
  instance_initiated_shutdown_behavior: oneOf('stop', 'terminate'),
  disable_api_termination: boolean(),
  ebs_optimized: boolean(),
  kernel_id: text(),
  ram_disk_id: text(),
}

export function dataOf(args: Arguments<typeof dataParams>): RequestLaunchTemplateData {
  const given = Object.entries(args).filter(([key]) => key in dataParams)
  return pascalCase({ ...Object.fromEntries(given), iam_instance_profile: profileOf(args.iam_instance_profile) })
}
