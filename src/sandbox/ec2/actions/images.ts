import { invalidValue } from '../errors.ts'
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
    const { ImageIds: ids, Owners, ExecutableUsers } = request
    const { catalogue } = region.world
    const own = region.images.visible()
    // An id is as good in a filter as anywhere else. One that was deregistered is left out without an error.
    const filtered = request.Filters?.find(({ Name }) => Name === 'image-id')?.Values
    const named = ids ?? (filtered?.every((id) => /^ami-\w+$/.test(id)) ? filtered : undefined)
    const withId = (id: string) =>
      region.images.hasMade(id) ? own.filter((each) => each.id === id) : [catalogue.get(region.name, id)]
    const accountOf = (name: string) => (name === 'self' ? region.accountId : name)
    const images = (named?.flatMap(withId) ?? [...catalogue.all(region.name), ...own])
      .filter(
        (image) => Owners?.some((name) => [image.OwnerId, image.ImageOwnerAlias].includes(accountOf(name))) ?? true,
      )
      .filter(
        ({ permissions }) =>
          ExecutableUsers?.some((name) =>
            permissions.some((each) => accountOf(name) === (each.UserId ?? each.Group)),
          ) ?? true,
      )
    const { items, NextToken } = page(region, request, { items: images, filters: FILTERS, ids })
    return { Images: items, NextToken }
  },

  DescribeImageAttribute(region, { ImageId = '', Attribute }) {
    const { images, world } = region
    const image = images.hasMade(ImageId) ? images.get(ImageId) : world.catalogue.get(region.name, ImageId)
    if (Attribute === 'launchPermission') return { ImageId, LaunchPermissions: image.permissions }
    if (Attribute === 'description') return { ImageId, Description: { Value: image.Description } }
    throw invalidValue(`The sandbox has no image attribute '${Attribute}'`)
  },
} satisfies Handlers
