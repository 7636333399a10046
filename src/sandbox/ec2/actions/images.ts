import { given, invalidValue } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { Handlers } from './handlers.ts'

const FILTERS = {
  ...TAG_FILTERS,
  architecture: 'Architecture',
  'block-device-mapping.device-name': 'BlockDeviceMappings.DeviceName',
  'block-device-mapping.snapshot-id': 'BlockDeviceMappings.Ebs.SnapshotId',
  'block-device-mapping.volume-size': 'BlockDeviceMappings.Ebs.VolumeSize',
  'block-device-mapping.volume-type': 'BlockDeviceMappings.Ebs.VolumeType',
  'creation-date': 'CreationDate',
  description: 'Description',
  'ena-support': 'EnaSupport',
  hypervisor: 'Hypervisor',
  'image-id': 'ImageId',
  'image-type': 'ImageType',
  'is-public': 'Public',
  'manifest-location': 'ImageLocation',
  name: 'Name',
  'owner-alias': 'ImageOwnerAlias',
  'owner-id': 'OwnerId',
  platform: 'Platform',
  'product-code': 'ProductCodes.ProductCodeId',
  'root-device-name': 'RootDeviceName',
  'root-device-type': 'RootDeviceType',
  'sriov-net-support': 'SriovNetSupport',
  state: 'State',
  'virtualization-type': 'VirtualizationType',
}

export const imageActions = {
  DescribeImages(region, request) {
    const { ImageIds: ids, Owners, ExecutableUsers = ['all'] } = request
    const { catalogue } = region.world
    // An id is as good in a filter as anywhere else.
    const filtered = request.Filters?.find(({ Name }) => Name === 'image-id')?.Values
    const named = ids ?? (filtered?.every((id) => /^ami-\w+$/.test(id)) ? filtered : undefined)
    const images = (named?.map((id) => catalogue.get(region.name, id)) ?? catalogue.all(region.name))
      .filter((image) => !Owners || Owners.some((owner) => owner === image.OwnerId || owner === image.ImageOwnerAlias))
      // Every image here is public, and none is shared with an account by name.
      .filter(() => ExecutableUsers.includes('all'))
    const { items, NextToken } = page(region, request, { items: images, filters: FILTERS, ids })
    return { Images: items, NextToken }
  },

  DescribeImageAttribute(region, { ImageId, Attribute }) {
    const { Description } = region.world.catalogue.get(region.name, given(ImageId, 'ImageId'))
    if (Attribute === 'launchPermission') return { ImageId, LaunchPermissions: [{ Group: 'all' }] }
    if (Attribute === 'description') return { ImageId, Description: { Value: Description } }
    throw invalidValue(`The sandbox has no image attribute '${Attribute}'`)
  },
} satisfies Handlers
