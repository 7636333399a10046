// The images that an account makes. They hold no disk's contents: a machine from one starts as any other does.
import type { BlockDeviceMapping, Image as SdkImage } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { given, invalidValue } from '../errors.ts'
import type { Image } from '../records.ts'
import type { Region } from '../region.ts'
import type { Handlers } from './handlers.ts'
import { isGone, reboot } from './lifecycle.ts'
import { withChanges } from './permissions.ts'
import { addSnapshot, imageUsing } from './snapshots.ts'
import { tagsFor } from './tags.ts'
import { attachmentOf } from './volumes.ts'

export function launchableImage(region: Region, reference: string): Image {
  if (!region.images.hasMade(reference)) return region.world.catalogue.resolve(region.name, reference)
  const image = region.images.get(reference)
  if (image.State === 'available') return image
  throw new ApiError('InvalidAMIID.Unavailable', `The image ${reference} is ${image.State}, and cannot be run`)
}

function checkName(region: Region, name = ''): void {
  if (!/^[\w()[\] ./'@-]{3,128}$/.test(name))
    throw new ApiError('InvalidAMIName.Malformed', `'${name}' is no name for an image`)
  const holder = region.images.all().find(({ Name }) => Name === name)
  if (holder) throw new ApiError('InvalidAMIName.Duplicate', `The name ${name} is already in use by ${holder.id}`)
}

function addImage(region: Region, fields: SdkImage & Pick<Image, 'RootDeviceName' | 'loginUser'>): Image {
  return region.images.add((id) => ({
    ...{ id, ImageId: id, permissions: [] },
    OwnerId: region.accountId,
    ImageLocation: `${region.accountId}/${fields.Name}`,
    CreationDate: region.world.clock.date().toISOString(),
    Public: false,
    ImageType: 'machine',
    Hypervisor: 'xen',
    PlatformDetails: 'Linux/UNIX',
    UsageOperation: 'RunInstances',
    RootDeviceType: 'ebs',
    ...fields,
  }))
}

export const ownImageActions = {
  CreateImage(region, request) {
    const { Name, Description, NoReboot, BlockDeviceMappings = [] } = request
    const instance = region.instances.get(request.InstanceId)
    if (isGone(instance) || instance.state === 'pending') {
      throw invalidValue(`The instance ${instance.id} is neither running nor stopped`)
    }
    checkName(region, Name)
    const tagsOf = (type: 'image' | 'snapshot') => tagsFor(request, type, ['image', 'snapshot'])
    const [Tags, snapshotTags] = [tagsOf('image'), tagsOf('snapshot')]
    const {
      id: SourceInstanceId,
      loginUser,
      Architecture,
      VirtualizationType,
      EnaSupport,
      RootDeviceName = '',
    } = instance
    const image = addImage(region, {
      ...{
        Name,
        Description,
        Tags,
        SourceInstanceId,
        loginUser,
        Architecture,
        VirtualizationType,
        EnaSupport,
        RootDeviceName,
      },
      State: 'pending',
      BlockDeviceMappings: [],
    })
    const mappings = new Map<string | undefined, BlockDeviceMapping>(
      BlockDeviceMappings.map((each) => [each.DeviceName, each]),
    )
    for (const volume of instance.volumes) {
      const { Device: DeviceName, DeleteOnTermination } = attachmentOf(volume, instance) ?? {}
      const { NoDevice, Ebs } = mappings.get(DeviceName) ?? {}
      if (NoDevice !== undefined) continue
      const { SnapshotId } = addSnapshot(region, volume, `For ${image.id}, from ${instance.id}`, snapshotTags)
      const { Size: VolumeSize, VolumeType, Encrypted } = volume
      mappings.set(DeviceName, {
        DeviceName,
        Ebs: { VolumeSize, VolumeType, Encrypted, DeleteOnTermination, ...Ebs, SnapshotId },
      })
    }
    // As in EC2, a pending image does not name its snapshots at first.
    const finished = {
      State: 'available',
      BlockDeviceMappings: [...mappings.values()].filter(({ NoDevice }) => NoDevice === undefined),
    }
    region.world.clock.after(region.world.bootSeconds / 4, () => Object.assign(image, finished))
    if (!NoReboot) reboot(region, instance)
    return image
  },

  RegisterImage(region, request) {
    const { TagSpecifications, BlockDeviceMappings: mappings = [], ...fields } = request
    checkName(region, request.Name)
    const RootDeviceName = given(request.RootDeviceName, 'RootDeviceName')
    if (!mappings.some(({ DeviceName, Ebs }) => DeviceName === RootDeviceName && Ebs?.SnapshotId)) {
      throw new ApiError('InvalidBlockDeviceMapping', `No snapshot is given for the root device ${RootDeviceName}`)
    }
    const BlockDeviceMappings = mappings.map(({ Ebs, ...mapping }) => ({
      ...mapping,
      Ebs: Ebs?.SnapshotId ? { VolumeSize: region.snapshots.get(Ebs.SnapshotId).VolumeSize, ...Ebs } : Ebs,
    }))
    const settings = { Architecture: 'i386', VirtualizationType: 'paravirtual', ...fields } as SdkImage
    const Tags = tagsFor(request, 'image')
    return addImage(region, {
      ...settings,
      RootDeviceName,
      BlockDeviceMappings,
      Tags,
      loginUser: 'ubuntu',
      State: 'available',
    })
  },

  DeregisterImage(region, { ImageId, DeleteAssociatedSnapshots }) {
    const image = region.images.get(ImageId)
    region.images.remove(image)
    for (const { Ebs } of (DeleteAssociatedSnapshots && image.BlockDeviceMappings) || []) {
      const snapshot = region.snapshots.peek(Ebs?.SnapshotId)
      if (snapshot && !imageUsing(region, snapshot)) region.snapshots.remove(snapshot)
    }
    return { Return: true }
  },

  ModifyImageAttribute(region, { ImageId, Description, LaunchPermission }) {
    const image = region.images.get(ImageId)
    if (!Description === !LaunchPermission)
      throw invalidValue('The sandbox needs either Description or LaunchPermission')
    if (LaunchPermission && image.State !== 'available') {
      throw new ApiError('InvalidAMIID.Unavailable', `The image ${ImageId} is ${image.State}`)
    }
    image.Description = Description ? Description.Value : image.Description
    image.permissions = withChanges(image.permissions, LaunchPermission)
    image.Public = image.permissions.some(({ Group }) => Group === 'all')
  },
} satisfies Handlers
