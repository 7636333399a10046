// In a stack, a volume's other size or type is drift, which `--resize` acts on.

import type { Volume } from '@aws-sdk/client-ec2'
import { instances } from '../../../../aws/ec2/instance.ts'
import { volumes } from '../../../../aws/ec2/volume.ts'
import type { Growth } from '../../../../connection/known-instances.ts'
import { TAG } from '../../../../core/ownership.ts'
import type { Aws } from '../../aws-module.ts'
import { isOurs, note, writeTags } from '../../lifecycle.ts'
import { withinLimit } from '../instances/power.ts'
import type { Place } from './volume-adjustments.ts'
import { modifyVolume, untilVolume } from './volume-adjustments.ts'
import type { VolumeArgs } from './volume-params.ts'

/** `name` names the volume in the plan. Says whether it changed the volume, or would. */
export async function resizeOrNoteDrift(
  aws: Aws,
  args: VolumeArgs,
  volume: Volume,
  place: Place | undefined,
  name: string,
) {
  const { stack } = aws
  if (!stack || args.modify_volume || !isOurs(aws, volume)) return false
  const { Size: size = 0, VolumeType: type } = volume
  const { volume_size: wantedSize = size, volume_type: VolumeType = type } = args
  if (wantedSize < size) aws.task.warn(`the volume ${name} keeps its ${size} GiB: a volume never shrinks`)
  const Size = Math.max(size, wantedSize)
  const details = [
    ...(Size > size ? [`size: ${size} GiB -> ${Size} GiB`] : []),
    ...(VolumeType === type ? [] : [`type: ${type} -> ${VolumeType}`]),
  ]
  if (details.length === 0) return false
  const isAllowed = stack.roll.flags.resize && (!place || withinLimit(aws, [place.instance], 'resized').length > 0)
  note(aws, volumes, volume, { name, details, action: isAllowed ? 'change' : 'drift', flag: '--resize' })
  if (!isAllowed || aws.task.check) return isAllowed
  if (place && Size > size)
    await expectLarger(aws, place, { id: volumes.idOf(volume), device: place.device, gibibytes: Size })
  await modifyVolume(aws, volume, { Size, VolumeType, Iops: args.iops, Throughput: args.throughput })
  await untilVolume(aws, volume, `${Size} GiB`, (now) => now.Size === Size)
  return true
}

/** The tag comes first, so that after a kill the next run still grows the file system. */
async function expectLarger(aws: Aws, { instance }: Place, grown: Growth['volumes'][number]): Promise<void> {
  if (!isOurs(aws, instance)) return
  const known = aws.task.cloud.instances
  const others = known.growths.get(instances.idOf(instance))?.volumes.filter(({ id }) => id !== grown.id) ?? []
  const all = [...others, grown]
  await writeTags(aws, instances, instance, { set: new Map([[TAG.grow, all.map(({ device }) => device).join(' ')]]) })
  known.expectGrowth(instance, all)
}
