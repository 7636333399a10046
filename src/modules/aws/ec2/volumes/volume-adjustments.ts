import type { Instance, ModifyVolumeRequest, Volume } from '@aws-sdk/client-ec2'
import { instances } from '../../../../aws/ec2/instance.ts'
import { findById } from '../../../../aws/ec2/kind.ts'
import { volumes } from '../../../../aws/ec2/volume.ts'
import { refusedWith } from '../../../../aws/runtime/errors.ts'
import { lookUntil, waitFor } from '../../../../aws/runtime/wait.ts'
import { tagOf } from '../../../../aws/tags.ts'
import { MusterError } from '../../../../core/errors.ts'
import { TAG } from '../../../../core/ownership.ts'
import type { Aws } from '../../aws-module.ts'
import type { Adjustment } from '../../converge.ts'
import { isOurs, refuseIfForeign, refuseUnlessOurs } from '../../lifecycle.ts'
import { findNamed } from '../../named.ts'
import { untilSteady } from '../device.ts'
import { detaches, type VolumeArgs } from './volume-params.ts'

const PATIENCE_SECONDS = 600

export interface Place {
  readonly instance: Instance
  readonly device: string
}

const attachmentsOf = ({ Attachments = [] }: Volume) => Attachments.filter(({ State }) => State !== 'detached')

export const attachmentTo = (volume: Volume, { instance }: Place) =>
  attachmentsOf(volume).find(({ InstanceId }) => InstanceId === instance.InstanceId)

export function untilVolume({ ec2 }: Aws, volume: Volume, what: string, isReady: (volume: Volume) => boolean) {
  return waitFor(ec2, `volume ${volume.VolumeId} to be ${what}`, PATIENCE_SECONDS, async () => {
    const current = await findById(ec2, volumes, volumes.idOf(volume))
    if (current?.State === 'error') throw new MusterError(`volume ${volume.VolumeId} has failed`)
    return current && isReady(current) ? current : undefined
  })
}

export async function volumeAdjustments(aws: Aws, args: VolumeArgs, volume: Volume, place: Place | undefined) {
  return [
    ...(args.modify_volume ? modification(aws, args, volume) : []),
    ...keepMark(aws, args, volume),
    ...(detaches(args) ? await detachments(aws, volume) : []),
    ...(place ? attachment(aws, args, volume, place) : []),
  ]
}

type Settings = Pick<ModifyVolumeRequest, 'Size' | 'VolumeType' | 'Iops' | 'Throughput' | 'MultiAttachEnabled'>

const differingIn = (volume: Volume, wanted: Settings) =>
  (Object.keys(wanted) as (keyof Settings)[]).filter(
    (field) => wanted[field] !== undefined && wanted[field] !== (volume[field] ?? false),
  )

/** EC2 makes one change at a time. The one under way may be this very one, from a lost reply or a killed run. */
export async function modifyVolume({ ec2 }: Aws, volume: Volume, wanted: Settings): Promise<void> {
  await ec2.call('ModifyVolume', { VolumeId: volume.VolumeId, ...wanted }).catch(async (error) => {
    if (!refusedWith(error, 'IncorrectModificationState')) throw error
    const isDone = await lookUntil(ec2, 4 * ec2.lagMs, async () => {
      const current = await findById(ec2, volumes, volumes.idOf(volume))
      return (current && differingIn(current, wanted).length === 0) || undefined
    })
    if (!isDone) throw error
  })
}

function modification(aws: Aws, args: VolumeArgs, volume: Volume): Adjustment[] {
  const wanted = {
    Size: args.volume_size,
    VolumeType: args.volume_type,
    Iops: args.iops,
    Throughput: args.throughput,
    MultiAttachEnabled: args.multi_attach,
  }
  const differing = differingIn(volume, wanted)
  if (differing.length === 0) return []
  const what = differing.map((field) => `${field}: ${volume[field]} -> ${wanted[field]}`).join(', ')
  return [{ what, apply: () => modifyVolume(aws, volume, wanted) }]
}

function keepMark(aws: Aws, { delete_on_termination: deletes }: VolumeArgs, volume: Volume): Adjustment[] {
  if (!aws.stack || !isOurs(aws, volume) || deletes === undefined) return []
  const input = { Resources: [volumes.idOf(volume)], Tags: [{ Key: TAG.keep, Value: 'true' }] }
  const isKept = tagOf(volume, TAG.keep) !== undefined
  if (deletes) return isKept ? [{ what: 'let down remove it', apply: () => aws.ec2.call('DeleteTags', input) }] : []
  return isKept ? [] : [{ what: 'keep it after down', apply: () => aws.ec2.call('CreateTags', input) }]
}

async function detachments(aws: Aws, volume: Volume): Promise<Adjustment[]> {
  const holders = attachmentsOf(volume).map(({ InstanceId = '' }) => InstanceId)
  for (const id of aws.stack ? holders : []) {
    const holder = await findNamed(aws, instances, id)
    if (holder) refuseIfForeign(aws, instances, holder, 'detach its volumes')
  }
  return holders.map((InstanceId) => ({
    what: `detach from ${InstanceId}`,
    async apply() {
      await aws.ec2.call('DetachVolume', { VolumeId: volume.VolumeId, InstanceId })
      await untilVolume(
        aws,
        volume,
        'detached',
        (current) => !attachmentsOf(current).some((each) => each.InstanceId === InstanceId),
      )
    },
  }))
}

function attachment(aws: Aws, args: VolumeArgs, volume: Volume, place: Place): Adjustment[] {
  const { VolumeId } = volume
  const { InstanceId } = place.instance
  const present = attachmentTo(volume, place)
  const [other] = present || volume.MultiAttachEnabled ? [] : attachmentsOf(volume)
  if (other) {
    throw new MusterError(`volume ${VolumeId} is attached to ${other.InstanceId}`, {
      hint: 'Detach it first, with "instance: None".',
    })
  }
  const Device = present?.Device ?? place.device
  const { delete_on_termination: DeleteOnTermination } = args
  const attach = {
    what: `attach to ${InstanceId} as ${Device}`,
    async apply() {
      await untilSteady(aws, place.instance)
      await untilVolume(aws, volume, 'ready', ({ State }) => State !== 'creating')
      await aws.ec2.call('AttachVolume', { VolumeId, InstanceId, Device })
      await untilVolume(aws, volume, 'attached', (current) => attachmentTo(current, place)?.State === 'attached')
    },
  }
  const BlockDeviceMappings = [{ DeviceName: Device, Ebs: { VolumeId, DeleteOnTermination } }]
  const setFate = {
    what: `delete_on_termination: ${DeleteOnTermination}`,
    apply: () => aws.ec2.call('ModifyInstanceAttribute', { InstanceId, BlockDeviceMappings }),
  }
  const fateDiffers =
    DeleteOnTermination !== undefined && DeleteOnTermination !== (present?.DeleteOnTermination ?? false)
  // Terminating the stack's instance would then remove a volume that the stack never made.
  if (fateDiffers && DeleteOnTermination) refuseUnlessOurs(aws, volumes, volume, 'have it deleted on termination')
  return [...(present ? [] : [attach]), ...(fateDiffers ? [setFate] : [])]
}
