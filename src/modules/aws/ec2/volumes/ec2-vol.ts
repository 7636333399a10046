import type { Tag, Volume } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { instances } from '../../../../aws/ec2/instance.ts'
import { volumes } from '../../../../aws/ec2/volume.ts'
import { isPlaceholder } from '../../../../aws/placeholders.ts'
import { tagOf, userTagsOf } from '../../../../aws/tags.ts'
import { MusterError } from '../../../../core/errors.ts'
import { TAG } from '../../../../core/ownership.ts'
import { atMostOne, ParameterError } from '../../../sdk/read-arguments.ts'
import { type Aws, awsModule } from '../../aws-module.ts'
import { converge } from '../../converge.ts'
import { findInSlot, onlyMatch, refuseEmpty, requireOneOf, slotOfInstance, taskSlot } from '../../identity.ts'
import { refuseIfForeign, remove } from '../../lifecycle.ts'
import { findNamed, nameOf, planned, requireNamed } from '../../named.ts'
import { liveInstance } from '../device.ts'
import { resizeOrNoteDrift } from './resize-volume.ts'
import { attachmentTo, type Place, untilVolume, volumeAdjustments } from './volume-adjustments.ts'
import { volumeFields } from './volume-fields.ts'
import { detaches, type VolumeArgs, volumeParams } from './volume-params.ts'

export const ec2Vol = awsModule({
  name: 'ec2_vol',
  summary: 'Create, attach, change, detach or remove an EBS volume.',
  manages: [volumes],
  notes: [
    'It waits for an instance that is still pending.',
    'Where `device_name` is already mapped, the result also holds `volume`, as on the run that attached it.',
    "Under `up`, a volume without a name belongs to its instance's slot and device, so a replacement gets the same one.",
    'Under `up` and without `modify_volume`, a larger size or another type is drift, which `--resize` acts on.',
  ],
  params: volumeParams,
  prepare(args, task) {
    refuseEmpty(args, 'id', 'name', 'device_name')
    atMostOne(args, 'id', 'name')
    if (args.state === 'absent' || detaches(args)) requireOneOf(args, 'say which volume is meant', 'id', 'name')
    if (args.kms_key_id && !args.encrypted) throw new ParameterError('kms_key_id', 'kms_key_id needs "encrypted: true"')
    return args.id ?? args.name ?? args.instance ?? taskSlot(task)
  },

  async run(aws, args, givenSlot) {
    if (args.state === 'list') return { changed: false, volumes: await oldList(aws, args.instance) }
    if (args.state === 'absent') {
      const found = await findGiven(aws, args, args.zone)
      if (found) await remove(aws, volumes, found, nameOf(volumes, found))
      return { changed: found !== undefined }
    }
    const place = await placeOf(aws, args)
    const zone = place?.instance.Placement?.AvailabilityZone ?? args.zone
    const slot = args.name
      ? `${args.name} in ${zone}`
      : place
        ? `${slotOfInstance(aws, place.instance)} ${place.device}`
        : givenSlot
    const find = async () =>
      (await findGiven(aws, args, zone)) ?? (args.id || args.name ? undefined : findInSlot(aws, volumes, slot))
    const meant = afterTerminations(aws, await find())
    const occupant = place && (await occupantOf(aws, args, place, meant))
    const found = occupant ?? meant
    if (place && !(found && attachmentTo(found, place))) {
      refuseIfForeign(aws, instances, place.instance, 'attach a volume to it')
    }
    // The volume in the way is not the one that the task describes, so it is left just as it is.
    const described = found === meant
    const name = found && (args.id || !described) ? nameOf(volumes, found) : (args.name ?? slot)
    const { changed, resource } = await converge(aws, volumes, found, {
      name,
      tags: described ? tagsFor(aws, args, found) : undefined,
      purgeTags: args.purge_tags && args.tags !== undefined,
      adjustments: (volume) => (described ? volumeAdjustments(aws, args, volume, place) : []),
      creation: () => ({ ...creation(aws, args, zone, place), slot, find }),
    })
    const volume = isSteady(resource) || aws.task.check ? resource : await untilVolume(aws, resource, 'ready', isSteady)
    const resized = found !== undefined && described && (await resizeOrNoteDrift(aws, args, found, place, name))
    const mapped = occupant &&
      (args.device_name || !described) && {
        msg: `${place?.device} of ${args.instance} already has a volume`,
        found_volume: meant?.VolumeId ?? null,
      }
    return { changed: changed || resized, ...resultOf(volume, place), ...mapped }
  },
})

/** In the old form, where a volume has one attachment at most. */
async function oldList({ ec2 }: Aws, instance: string | undefined) {
  const found = await volumes.list(ec2, exactly(instance ? { 'attachment.instance-id': instance } : {}))
  return found.map(volumeFields).map((volume) => ({ ...volume, attachment_set: volume.attachment_set[0] ?? {} }))
}

/** Under `plan`, a volume as it would be once the instances that earlier tasks end are gone. */
function afterTerminations({ stack }: Aws, volume: Volume | undefined): Volume | undefined {
  const ending = volume?.Attachments?.filter(({ InstanceId = '' }) => stack?.hasEnded(InstanceId)) ?? []
  if (!volume || ending.length === 0) return volume
  if (ending.some(({ DeleteOnTermination }) => DeleteOnTermination)) return undefined
  return { ...volume, Attachments: volume.Attachments?.filter((each) => !ending.includes(each)) }
}

/** Another run may have begun to create or attach it. */
const isSteady = ({ State, Attachments = [] }: Volume) =>
  State !== 'creating' && Attachments.every((each) => each.State !== 'attaching')

async function findGiven(aws: Aws, { id, name, state }: VolumeArgs, zone: string | undefined) {
  if (id) return state === 'absent' ? findNamed(aws, volumes, id) : requireNamed(aws, volumes, id)
  if (!name) return undefined
  const listed = [...(await volumes.list(aws.ec2, exactly({ 'tag:Name': name }))), ...planned(aws, volumes)]
  const matches = listed.filter(
    (each) => tagOf(each, 'Name') === name && each.AvailabilityZone === (zone ?? each.AvailabilityZone),
  )
  return onlyMatch(aws, volumes, matches, `the name "${name}"`, state === 'absent' ? state : 'present')
}

async function placeOf(aws: Aws, args: VolumeArgs): Promise<Place | undefined> {
  if (!args.instance || detaches(args)) return undefined
  const instance = await liveInstance(aws, args.instance)
  const zone = instance.Placement?.AvailabilityZone
  if (args.zone && args.zone !== zone && !isPlaceholder(args.instance)) {
    throw new ParameterError('zone', `instance ${args.instance} is in ${zone}, not in ${args.zone}`, 'Leave zone out.')
  }
  return {
    instance,
    device: args.device_name ?? (instance.Platform?.toLowerCase() === 'windows' ? '/dev/xvdf' : '/dev/sdf'),
  }
}

/** The volume that already is at the device. A task takes that as its work done, unless it names a volume and no device. */
async function occupantOf(
  aws: Aws,
  args: VolumeArgs,
  place: Place,
  meant: Volume | undefined,
): Promise<Volume | undefined> {
  const { instance, device } = place
  const id = instance.BlockDeviceMappings?.find(({ DeviceName }) => DeviceName === device)?.Ebs?.VolumeId
  if (id === undefined) return undefined
  if (id === meant?.VolumeId) return meant
  if (meant && attachmentTo(meant, place)) return undefined
  const taken = `${device} of instance ${instance.InstanceId} already has the volume ${id}`
  if (!args.device_name && (args.id || args.name))
    throw new MusterError(taken, { hint: 'Give a device_name that is free.' })
  if (args.id || args.name) aws.task.warn(`${taken}, so ${args.id ?? args.name} is not attached`)
  return requireNamed(aws, volumes, id)
}

function tagsFor({ stack }: Aws, { name, tags, delete_on_termination }: VolumeArgs, found: Volume | undefined) {
  const wanted = new Map(tags)
  if (name) wanted.set('Name', name)
  if (stack && !found && delete_on_termination === false) wanted.set(TAG.keep, 'true')
  return wanted
}

function creation({ ec2 }: Aws, args: VolumeArgs, zone: string | undefined, place: Place | undefined) {
  if (detaches(args)) throw new MusterError(`there is no volume named "${args.name}" to detach`)
  if (!zone) throw new ParameterError('zone', 'zone or instance is needed to create a volume')
  requireOneOf(args, 'create a volume', 'volume_size', 'snapshot')
  const settings = {
    AvailabilityZone: zone,
    Size: args.volume_size,
    VolumeType: args.volume_type ?? 'standard',
    Iops: args.iops,
    Throughput: args.throughput,
    MultiAttachEnabled: args.multi_attach || undefined,
    // Left unsaid, so that a snapshot's encryption and the account's default still hold.
    Encrypted: args.encrypted || undefined,
    KmsKeyId: args.kms_key_id || undefined,
    SnapshotId: args.snapshot || undefined,
    OutpostArn: args.outpost_arn || undefined,
  }
  const attached = {
    State: 'attached' as const,
    AttachTime: new Date(),
    DeleteOnTermination: args.delete_on_termination ?? false,
  }
  return {
    details: [`${args.volume_size ? `${args.volume_size} GiB` : `from ${args.snapshot}`}, ${settings.VolumeType}`],
    send: async (tags: Tag[]) =>
      ec2.call('CreateVolume', { ...settings, TagSpecifications: volumes.tagSpecifications(tags) }),
    planned: (VolumeId: string, Tags: Volume['Tags']): Volume => ({
      ...settings,
      VolumeId,
      Tags,
      Encrypted: args.encrypted,
      CreateTime: new Date(),
      State: place ? 'in-use' : 'available',
      Attachments: place ? [{ ...attached, InstanceId: place.instance.InstanceId, Device: place.device }] : [],
    }),
  }
}

const resultOf = (volume: Volume, place: Place | undefined) => ({
  volume_id: volume.VolumeId,
  volume_type: volume.VolumeType,
  device: place ? (attachmentTo(volume, place)?.Device ?? place.device) : null,
  volume: {
    ...volumeFields(volume),
    multi_attach_enabled: volume.MultiAttachEnabled ?? null,
    throughput: volume.Throughput ?? null,
    tags: userTagsOf(volume),
  },
})
