import type { Image, Instance, LaunchPermission } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { images, snapshotIdsOf } from '../../../../aws/ec2/image.ts'
import { instanceName, instances } from '../../../../aws/ec2/instance.ts'
import { forgetMade } from '../../../../aws/ec2/just-made.ts'
import { ec2Service } from '../../../../aws/ec2/service.ts'
import { snapshots } from '../../../../aws/ec2/snapshot.ts'
import { isPlaceholder } from '../../../../aws/placeholders.ts'
import { startRemoval } from '../../../../aws/removal.ts'
import { isStanding } from '../../../../aws/resource-kind.ts'
import { ignoring } from '../../../../aws/runtime/errors.ts'
import { lookUntil, waitFor } from '../../../../aws/runtime/wait.ts'
import type { Tag, Tags } from '../../../../aws/tags.ts'
import { tagList } from '../../../../aws/tags.ts'
import { MusterError } from '../../../../core/errors.ts'
import { unlessEmpty } from '../../../../core/lists.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import type { Aws } from '../../aws-module.ts'
import { awsModule } from '../../aws-module.ts'
import type { Adjustment } from '../../converge.ts'
import { converge } from '../../converge.ts'
import { refuseEmpty, requireOneOf } from '../../identity.ts'
import { changeIf, isOurs, refuseIfForeign, refuseUnlessOurs, remove } from '../../lifecycle.ts'
import { findNamed, planned, requireNamed } from '../../named.ts'
import { resourceFields, snakeCase } from '../../results.ts'
import { liveInstance, untilSteady } from '../device.ts'
import { withinLimit } from '../instances/power.ts'
import type { AmiArgs } from './ec2-ami-params.ts'
import { amiParams, registrationOf, registrationParams } from './ec2-ami-params.ts'
import { sharingChanges } from './sharing.ts'

export const ec2Ami = awsModule({
  name: 'ec2_ami',
  summary: 'Make, share or remove a machine image.',
  manages: [images],
  notes: [
    'EC2 reboots the instance unless `no_reboot` is set. `plan` says so.',
    "Under `up`, the stack's image of that name is kept as it is. Give a new one a new name.",
    "A stack's images outlive it. Only `down --delete-volumes` removes them.",
  ],
  params: amiParams,

  prepare(args, task) {
    refuseEmpty(args, 'name', 'image_id', 'instance_id')
    if (args.state === 'absent') requireOneOf(args, 'say which image to remove', 'image_id')
    requireOneOf(args, 'say which image is meant', 'name', 'image_id')
    if (args.tpm_support && args.boot_mode !== 'uefi')
      throw new ParameterError('tpm_support', 'tpm_support needs "boot_mode: uefi"')
    const idle = Object.keys(registrationParams).filter((key) => args[key as keyof AmiArgs] !== undefined)
    if (args.instance_id && idle.length > 0)
      task.warn(`an image from an instance takes ${idle.join(', ')} from that instance`)
  },

  async run(aws, args) {
    const { image_id: id, tags } = args
    if (args.state === 'absent') return takeAway(aws, args, await findNamed(aws, images, id ?? ''))
    const found = id ? await requireNamed(aws, images, id) : await findByName(aws, args)
    // Outside a stack the task asks for a new image, and an older one must not pass for that.
    if (found && !id && !aws.task.check && !(aws.stack && isOurs(aws, found))) {
      throw new MusterError(`the image ${found.ImageId} already has the name "${args.name}"`, {
        hint: 'Give the new one another name, or change that one by its image_id.',
      })
    }
    const instance = !found && args.instance_id ? await liveInstance(aws, args.instance_id) : undefined
    if (instance && !args.no_reboot) refuseReboot(aws, instance)
    const { changed, resource } = await converge(aws, images, found, {
      name: found?.Name ?? args.name ?? '',
      tags,
      purgeTags: args.purge_tags,
      adjustments: (image) => adjustments(aws, args, image),
      creation: () => creation(aws, args, instance),
    })
    const image = args.wait && !aws.task.check ? await untilAvailable(aws, resource, args.wait_timeout) : resource
    if (instance && tags?.size && !aws.task.check) await tagSnapshots(aws, image, tags)
    const permissions = await permissionsOf(aws, image)
    return {
      changed,
      ...fieldsOf({ ...image, Tags: resource.Tags }),
      launch_permissions: permissions.map((each) => ({ ...each })),
    }
  },
})

async function findByName(aws: Aws, { name }: AmiArgs): Promise<Image | undefined> {
  const listed = [...(await images.list(aws.ec2, exactly({ name }))), ...planned(aws, images)]
  return listed.find((each) => each.Name === name && isStanding(images, each))
}

function refuseReboot(aws: Aws, instance: Instance): void {
  refuseIfForeign(aws, instances, instance, 'reboot it for an image')
  if (withinLimit(aws, [instance], 'rebooted').length > 0) return
  throw new MusterError(`an image would reboot ${instanceName(instance)}, which is outside --limit`, {
    hint: 'Set no_reboot, or widen the limit.',
  })
}

function creation(aws: Aws, args: AmiArgs, instance: Instance | undefined) {
  const basics = {
    Name: args.name,
    Description: args.description || undefined,
    BlockDeviceMappings: args.device_mapping,
  }
  return {
    details: instance ? [`from ${instanceName(instance)}${args.no_reboot ? '' : ', which is rebooted'}`] : [],
    conflicts: [],
    find: () => findByName(aws, args),
    async send(tags: Tag[]): Promise<Image> {
      const input = { ...basics, TagSpecifications: images.tagSpecifications(tags) }
      if (!instance) return aws.ec2.call('RegisterImage', { ...input, ...registrationOf(args) })
      await untilSteady(aws, instance)
      return aws.ec2.call('CreateImage', { ...input, InstanceId: instance.InstanceId, NoReboot: args.no_reboot })
    },
    planned: (ImageId: string, Tags: Tag[]): Image => ({
      ...{ ...basics, ImageId, Tags, State: 'available' },
      RootDeviceName: instance?.RootDeviceName ?? args.root_device_name,
    }),
  }
}

async function permissionsOf({ ec2 }: Aws, { ImageId, State }: Image): Promise<LaunchPermission[]> {
  if (isPlaceholder(ImageId) || State !== 'available') return []
  return (await ec2.call('DescribeImageAttribute', { ImageId, Attribute: 'launchPermission' })).LaunchPermissions ?? []
}

async function adjustments(aws: Aws, args: AmiArgs, image: Image): Promise<Adjustment[]> {
  const { ImageId } = image
  const wanted = args.launch_permissions
  const sharing = wanted
    ? sharingChanges(await permissionsOf(aws, image), wanted, async (LaunchPermission) => {
        await untilAvailable(aws, image, args.wait_timeout)
        await aws.ec2.call('ModifyImageAttribute', { ImageId, LaunchPermission })
      })
    : []
  if (sharing.length > 0) refuseUnlessOurs(aws, images, image, 'change who may launch it')
  const describe = (Value: string) => aws.ec2.call('ModifyImageAttribute', { ImageId, Description: { Value } })
  return [...changeIf('description', image.Description, args.description || undefined, describe), ...sharing]
}

function untilAvailable({ session, task }: Aws, image: Image, seconds: number): Promise<Image> {
  return waitFor(session, `image ${image.ImageId} to be available`, seconds, async () => {
    const now = await images.refresh(session, image)
    if (now?.State === 'available') return now
    if (!now || now.State === 'pending') return void task.waiting(`for image ${image.ImageId}`)
    throw new MusterError(`image ${image.ImageId} is ${now.State}: ${now.StateReason?.Message ?? 'EC2 gave no reason'}`)
  })
}

/** They go with their image, so they get the user's tags and none of the stack's. EC2 names them a little later. */
async function tagSnapshots({ session, ec2, task }: Aws, image: Image, tags: Tags): Promise<void> {
  const Resources = await lookUntil(session, 12 * session.lagMs, async () =>
    unlessEmpty(snapshotIdsOf((await images.refresh(session, image)) ?? image)),
  )
  if (!Resources)
    return task.warn(`the snapshots of ${image.ImageId} are not tagged, as EC2 has not named them`, 'Set wait.')
  for (const id of Resources) session.created.add(id)
  await ec2.call('CreateTags', { Resources, Tags: tagList(tags) })
}

async function takeAway(aws: Aws, { delete_snapshot }: AmiArgs, image: Image | undefined) {
  if (!image || !isStanding(images, image)) return { changed: false }
  const ids = delete_snapshot ? snapshotIdsOf(image) : []
  const doomed = await snapshots.list(aws.ec2, exactly({ 'snapshot-id': ids }))
  // Those of an image from an instance came with it.
  for (const each of image.SourceInstanceId ? [] : doomed) refuseUnlessOurs(aws, snapshots, each, 'remove it')
  await remove(aws, images, image, image.Name ?? '', async () => {
    forgetMade(aws.session, images.idOf(image))
    await aws.ec2.call('DeregisterImage', { ImageId: image.ImageId }).catch(ignoring(...ec2Service.goneCodes))
    for (const each of doomed) await startRemoval(aws.session, snapshots, each)
  })
  return { changed: true, snapshots_deleted: delete_snapshot ? doomed.map(snapshots.idOf) : undefined }
}

function fieldsOf(image: Image) {
  const devices = (image.BlockDeviceMappings ?? []).map(({ DeviceName = '', VirtualName, Ebs }) => {
    const { VolumeSize, ...rest } = Ebs ?? {}
    return [DeviceName, Ebs ? { ...snakeCase(rest), size: VolumeSize } : { virtual_name: VirtualName }] as const
  })
  const named = {
    block_device_mapping: Object.fromEntries(devices),
    creationDate: image.CreationDate,
    ownerId: image.OwnerId,
    location: image.ImageLocation,
    is_public: image.Public,
    enhanced_networking: image.EnaSupport,
  }
  const unset = [
    'description',
    'image_owner_alias',
    'kernel_id',
    'platform',
    'product_codes',
    'ramdisk_id',
    'sriov_net_support',
    'state_reason',
  ]
  return { ...Object.fromEntries(unset.map((key) => [key, null])), ...resourceFields(image), ...named }
}
