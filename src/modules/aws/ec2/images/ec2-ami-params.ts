import type {
  ArchitectureValues,
  BlockDeviceMapping,
  EbsBlockDevice,
  LaunchPermission,
  RegisterImageRequest,
} from '@aws-sdk/client-ec2'
import type { Arguments } from '../../../sdk/params.ts'
import { boolean, integer, listOf, oneOf, record, text } from '../../../sdk/params.ts'
import { pascalCase } from '../../results.ts'
import { tagParams } from '../../shared-params.ts'
import { permissionsFor } from './sharing.ts'

const device = record({
  device_name: text().required(),
  virtual_name: text(),
  no_device: boolean(),
  snapshot_id: text(),
  volume_size: integer().strict().aliases('size'),
  volume_type: text(),
  iops: integer(),
  encrypted: boolean(),
  delete_on_termination: boolean(),
}).map(({ device_name, virtual_name, no_device, ...ebs }): BlockDeviceMapping => {
  const Ebs = Object.values(ebs).some((value) => value !== undefined) ? pascalCase<EbsBlockDevice>(ebs) : undefined
  return no_device
    ? { DeviceName: device_name, NoDevice: '' }
    : { DeviceName: device_name, VirtualName: virtual_name, Ebs }
})

const launchPermissions = record({
  user_ids: listOf(text()),
  group_names: listOf(oneOf('all')),
  org_arns: listOf(text()).default([]),
  org_unit_arns: listOf(text()).default([]),
}).map((given): LaunchPermission[] => [
  ...permissionsFor(given.user_ids, given.group_names),
  ...given.org_arns.map((OrganizationArn) => ({ OrganizationArn })),
  ...given.org_unit_arns.map((OrganizationalUnitArn) => ({ OrganizationalUnitArn })),
])

/** For an image that is registered from snapshots. One that is made from an instance takes these from that. */
export const registrationParams = {
  architecture: text().describe('x86_64 by default.'),
  virtualization_type: text().describe('hvm by default.'),
  root_device_name: text(),
  kernel_id: text(),
  ramdisk_id: text(),
  image_location: text(),
  enhanced_networking: boolean(),
  sriov_net_support: text(),
  billing_products: listOf(text()),
  boot_mode: oneOf('legacy-bios', 'uefi', 'uefi-preferred'),
  tpm_support: oneOf('v2.0'),
  uefi_data: text(),
}

export const amiParams = {
  name: text(),
  image_id: text().describe('The one to change or remove.'),
  instance_id: text().describe(
    'The instance to make it from. Without it, the image is registered from `device_mapping`.',
  ),
  description: text(),
  no_reboot: boolean().default(false),
  device_mapping: listOf(device),
  launch_permissions: launchPermissions.describe('All who may launch it. Any others are removed.'),
  ...registrationParams,
  delete_snapshot: boolean().default(false),
  wait: boolean().default(false),
  wait_timeout: integer().default(1200),
  state: oneOf('present', 'absent').default('present'),
  ...tagParams,
}

export type AmiArgs = Arguments<typeof amiParams>

export const registrationOf = (args: AmiArgs): Omit<RegisterImageRequest, 'Name'> => ({
  Architecture: (args.architecture ?? 'x86_64') as ArchitectureValues,
  VirtualizationType: args.virtualization_type ?? 'hvm',
  RootDeviceName: args.root_device_name,
  KernelId: args.kernel_id,
  RamdiskId: args.ramdisk_id,
  ImageLocation: args.image_location,
  EnaSupport: args.enhanced_networking,
  SriovNetSupport: args.sriov_net_support,
  BillingProducts: args.billing_products,
  BootMode: args.boot_mode,
  TpmSupport: args.tpm_support,
  UefiData: args.uefi_data,
})
