import { type Volume as SdkVolume, VolumeType } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { given, invalidCombination, invalidValue, missing } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { Instance, Volume } from '../records.ts'
import type { Region } from '../region.ts'
import type { Handlers } from './handlers.ts'
import { zoneOf } from './lookups.ts'
import { tagsFor } from './tags.ts'

const FILTERS = {
  ...TAG_FILTERS,
  'volume-id': 'VolumeId',
  'volume-type': 'VolumeType',
  'availability-zone': 'AvailabilityZone',
  'create-time': 'CreateTime',
  encrypted: 'Encrypted',
  'multi-attach-enabled': 'MultiAttachEnabled',
  size: 'Size',
  'snapshot-id': 'SnapshotId',
  status: 'State',
  'attachment.instance-id': 'Attachments.InstanceId',
  'attachment.device': 'Attachments.Device',
  'attachment.status': 'Attachments.State',
  'attachment.delete-on-termination': 'Attachments.DeleteOnTermination',
}

/** Of one that the sandbox did not make, whose id it takes on trust. */
const SNAPSHOT_SIZE = 8

export type VolumePlan = ReturnType<typeof planVolume>

/** Checks a volume's settings and fills in EC2's defaults. */
export function planVolume({ snapshots }: Region, wanted: SdkVolume) {
  const { SnapshotId = '', VolumeType: type = 'gp2', Encrypted = false, KmsKeyId, MultiAttachEnabled = false } = wanted
  const trusted = SnapshotId ? SNAPSHOT_SIZE : undefined
  const least = snapshots.hasMade(SnapshotId) ? snapshots.get(SnapshotId).VolumeSize : trusted
  const Size = wanted.Size ?? least
  if (Size === undefined) throw missing('size or snapshotId')
  if (Size < (least ?? 1) || Size > 65536) {
    throw invalidValue(`A volume of ${Size} GiB is too small or too large`)
  }
  if (!Object.values(VolumeType).includes(type)) throw invalidValue(`Unsupported volume type '${type}'`)
  if (KmsKeyId && !Encrypted) throw new ApiError('InvalidParameterDependency', 'KmsKeyId needs Encrypted')
  const provisioned = type === 'io1' || type === 'io2'
  if (provisioned && !wanted.Iops) throw invalidCombination(`The parameter iops must be specified for ${type} volumes`)
  if (wanted.Iops && !provisioned && type !== 'gp3') {
    throw invalidCombination(`The parameter iops is not supported for ${type} volumes`)
  }
  if (wanted.Throughput && type !== 'gp3') {
    throw invalidCombination(`The parameter throughput is not supported for ${type} volumes`)
  }
  if (MultiAttachEnabled && !provisioned) throw invalidCombination(`Multi-Attach is not supported for ${type} volumes`)
  const Iops = type === 'gp2' ? Math.max(100, 3 * Size) : (wanted.Iops ?? (type === 'gp3' ? 3000 : undefined))
  const Throughput = type === 'gp3' ? (wanted.Throughput ?? 125) : undefined
  return { Size, SnapshotId, VolumeType: type, Iops, Throughput, Encrypted, KmsKeyId, MultiAttachEnabled }
}

export const addVolume = (region: Region, fields: VolumePlan & SdkVolume) =>
  region.volumes.add((id) => ({
    ...fields,
    id,
    VolumeId: id,
    State: 'available',
    CreateTime: region.world.clock.date(),
    Attachments: [],
  }))

export const attachmentOf = (volume: Volume, { id }: Instance) =>
  volume.Attachments.find(({ InstanceId }) => InstanceId === id)

export function attachVolume(
  region: Region,
  volume: Volume,
  instance: Instance,
  Device: string,
  DeleteOnTermination: boolean,
) {
  const AttachTime = region.world.clock.date()
  volume.Attachments.push({
    VolumeId: volume.id,
    InstanceId: instance.id,
    Device,
    State: 'attached',
    AttachTime,
    DeleteOnTermination,
  })
  volume.State = 'in-use'
  instance.volumes.push(volume)
  if (Device !== instance.RootDeviceName) region.world.machines?.attach?.(instance.id, volume.id)
}

export function removeVolume(region: Region, volume: Volume): void {
  region.volumes.remove(volume)
  region.world.machines?.forget?.(volume.id)
}

export function detachVolume(region: Region, volume: Volume, instance: Instance): void {
  region.world.machines?.detach?.(instance.id, volume.id)
  volume.Attachments = volume.Attachments.filter(({ InstanceId }) => InstanceId !== instance.id)
  if (volume.Attachments.length === 0) volume.State = 'available'
  instance.volumes = instance.volumes.filter((each) => each !== volume)
}

const incorrectState = (message: string) => new ApiError('IncorrectState', message)
const volumeInUse = ({ id, Attachments }: Volume) =>
  new ApiError('VolumeInUse', `Volume ${id} is attached to ${Attachments[0]?.InstanceId}`)

const busyUntil = new WeakMap<object, number>()

export const volumeActions = {
  CreateVolume(region, request) {
    const { clock, bootSeconds } = region.world
    const { made } = region.tokens.once('CreateVolume', request, () => {
      const AvailabilityZone = given(zoneOf(region, request), 'AvailabilityZone')
      const volume = addVolume(region, {
        ...planVolume(region, request),
        AvailabilityZone,
        Tags: tagsFor(request, 'volume'),
      })
      volume.State = 'creating'
      clock.after(bootSeconds / 4, () => Object.assign(volume, { State: 'available' }))
      return volume
    })
    return made
  },

  DescribeVolumes(region, request) {
    const ids = request.VolumeIds
    const { items, NextToken } = page(region, request, { items: region.volumes.select(ids), filters: FILTERS, ids })
    return { Volumes: items, NextToken }
  },

  AttachVolume(region, { VolumeId, InstanceId, Device = '' }) {
    const volume = region.volumes.get(VolumeId)
    const instance = region.instances.get(InstanceId)
    if (instance.state !== 'running' && instance.state !== 'stopped') {
      throw incorrectState(`Instance '${InstanceId}' is not 'running'.`)
    }
    if (volume.State === 'creating') throw incorrectState(`${VolumeId} is not 'available'.`)
    if (attachmentOf(volume, instance) || (volume.Attachments.length && !volume.MultiAttachEnabled)) {
      throw volumeInUse(volume)
    }
    if (volume.AvailabilityZone !== instance.Placement.AvailabilityZone) {
      throw new ApiError(
        'InvalidVolume.ZoneMismatch',
        `The volume '${VolumeId}' is not in the zone of instance '${InstanceId}'`,
      )
    }
    if (!/^(\/dev\/)?(sd|xvd|hd)[a-z]+\d*$/.test(Device)) throw invalidValue(`${Device} is not a valid EBS device name`)
    if (instance.volumes.some((other) => attachmentOf(other, instance)?.Device === Device)) {
      throw invalidValue(`Attachment point ${Device} is already in use`)
    }
    attachVolume(region, volume, instance, Device, false)
    return { ...attachmentOf(volume, instance), State: 'attaching' }
  },

  DetachVolume(region, { VolumeId, InstanceId }) {
    const volume = region.volumes.get(VolumeId)
    const instance = region.instances.peek(InstanceId ?? volume.Attachments[0]?.InstanceId)
    const attachment = instance && attachmentOf(volume, instance)
    if (!instance || !attachment) throw incorrectState(`Volume '${VolumeId}' is not attached there`)
    if (attachment.Device === instance.RootDeviceName && instance.state !== 'stopped') {
      throw incorrectState(`Unable to detach root volume '${VolumeId}' from instance '${instance.id}'`)
    }
    attachment.State = 'detaching'
    region.world.clock.after(region.world.bootSeconds / 4, () => detachVolume(region, volume, instance))
    return attachment
  },

  ModifyVolume(region, { VolumeId, ...changes }) {
    const volume = region.volumes.get(VolumeId)
    const { clock, faults } = region.world
    if (clock.now() < (busyUntil.get(volume) ?? 0)) {
      throw new ApiError('IncorrectModificationState', `Volume ${VolumeId} is still being modified`)
    }
    if ((changes.Size ?? volume.Size) < volume.Size) throw invalidValue('New size cannot be smaller than existing size')
    // Speeds that were derived, or that belonged to another type, are not carried over.
    const keepsSpeeds = volume.VolumeType !== 'gp2' && (changes.VolumeType ?? volume.VolumeType) === volume.VolumeType
    const target = planVolume(region, {
      ...volume,
      SnapshotId: undefined,
      ...(!keepsSpeeds && { Iops: undefined, Throughput: undefined }),
      ...changes,
    })
    const VolumeModification = {
      VolumeId,
      ModificationState: 'modifying' as const,
      OriginalSize: volume.Size,
      OriginalIops: volume.Iops,
      OriginalVolumeType: volume.VolumeType,
      TargetSize: target.Size,
      TargetIops: target.Iops,
      TargetThroughput: target.Throughput,
      TargetVolumeType: target.VolumeType,
      TargetMultiAttachEnabled: target.MultiAttachEnabled,
    }
    Object.assign(volume, target, { SnapshotId: volume.SnapshotId })
    busyUntil.set(volume, clock.now() + (faults.volumeBusy ?? 0))
    return { VolumeModification }
  },

  DeleteVolume(region, { VolumeId }) {
    const volume = region.volumes.get(VolumeId)
    if (volume.Attachments.length) throw volumeInUse(volume)
    removeVolume(region, volume)
  },
} satisfies Handlers
