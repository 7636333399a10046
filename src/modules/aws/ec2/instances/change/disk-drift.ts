// An instance's disks, held against the words that it would be launched from now.
import type { EbsBlockDevice, Instance, Volume } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../../aws/ec2/filters.ts'
import { findImage } from '../../../../../aws/ec2/image-names.ts'
import { volumes } from '../../../../../aws/ec2/volume.ts'
import { AwsError } from '../../../../../aws/runtime/errors.ts'
import { tagOf } from '../../../../../aws/tags.ts'
import { TAG } from '../../../../../core/ownership.ts'
import type { Aws } from '../../../aws-module.ts'
import type { Request } from '../blueprint.ts'

export interface Disk {
  readonly device: string
  readonly volume: Volume
  readonly deletes: boolean | undefined
  /** It came with the instance, and was not attached later. */
  readonly isFromLaunch: boolean
}

export interface DiskDifference {
  readonly detail: string
  /** If a larger volume is all that it takes. */
  readonly growth?: { readonly disk: Disk; readonly size: number } | undefined
}

export async function disksOf({ ec2, stack }: Aws, instance: Instance): Promise<Disk[]> {
  const { BlockDeviceMappings: mappings = [], RootDeviceName } = instance
  const owned = await ec2.shared('volumes of the stack', (ec2) => volumes.listOwned(ec2, stack?.stack))
  const ids = mappings.flatMap(({ Ebs }) => Ebs?.VolumeId ?? [])
  const unowned = ids.filter((id) => !owned.some(({ VolumeId }) => VolumeId === id))
  const all = [...owned, ...(await volumes.list(ec2, exactly({ 'volume-id': unowned })))]
  return mappings.flatMap(({ DeviceName: device = '', Ebs }) => {
    const volume = all.find(({ VolumeId }) => VolumeId === Ebs?.VolumeId)
    const isFromLaunch = device === RootDeviceName || (volume && tagOf(volume, TAG.launch)) !== undefined
    return volume ? { device, volume, deletes: Ebs?.DeleteOnTermination, isFromLaunch } : []
  })
}

/** For an instance whose launch record says that the words have changed. New words for the same disks are no difference. */
export async function diskDifferences(aws: Aws, instance: Instance, request: Request): Promise<DiskDifference[]> {
  const { RootDeviceName: root, ImageId = '' } = instance
  const [disks, image] = await Promise.all([
    disksOf(aws, instance),
    findImage(aws.ec2, ImageId).catch((error) => {
      if (!(error instanceof AwsError)) throw error
    }),
  ])
  const written = request.BlockDeviceMappings ?? []
  const wanted = new Map<string | undefined, EbsBlockDevice>()
  for (const { DeviceName, Ebs } of image?.BlockDeviceMappings ?? []) {
    if (Ebs) wanted.set(DeviceName, { VolumeSize: Ebs.VolumeSize })
  }
  wanted.set(root, wanted.get(root) ?? {})
  for (const { DeviceName, Ebs, NoDevice } of written) {
    const device = DeviceName === 'root' ? root : DeviceName
    if (NoDevice !== undefined) wanted.delete(device)
    else if (Ebs) wanted.set(device, { ...Ebs, VolumeSize: Ebs.VolumeSize ?? wanted.get(device)?.VolumeSize })
  }
  const found = new Map(disks.filter(({ isFromLaunch }) => isFromLaunch).map((disk) => [disk.device, disk]))
  const differences = [...new Set([...wanted.keys(), ...found.keys()])].flatMap((device) =>
    compare(device === root ? 'disk' : `volume ${device}`, found.get(device ?? ''), wanted.get(device)),
  )
  const hasUnseen = written.some(({ VirtualName, Ebs }) => VirtualName || Ebs?.KmsKeyId)
  return differences.length === 0 && hasUnseen ? [{ detail: 'volumes: other instance store or KMS keys' }] : differences
}

function compare(name: string, disk: Disk | undefined, ebs: EbsBlockDevice | undefined): DiskDifference[] {
  const { volume } = disk ?? {}
  const size = ebs?.VolumeSize ?? (ebs?.SnapshotId && ebs.SnapshotId === volume?.SnapshotId ? volume.Size : undefined)
  const sizes = [volume ? `${volume.Size} GiB` : 'none', size ? `${size} GiB` : ebs ? "its snapshot's size" : 'none']
  const detail = `${name}: ${sizes.join(' -> ')}`
  if (!disk || !volume || !ebs) return [{ detail }]
  const settings = [
    ['type', volume.VolumeType, ebs.VolumeType],
    ['iops', volume.Iops, ebs.Iops],
    ['throughput', volume.Throughput, ebs.Throughput],
    ['snapshot', volume.SnapshotId, ebs.SnapshotId],
    // An account may encrypt every volume, whatever the launch says.
    ['encrypted', volume.Encrypted, ebs.Encrypted || undefined],
    ['delete_on_termination', disk.deletes, ebs.DeleteOnTermination],
  ]
  const growth = size && size > (volume.Size ?? size) ? { disk, size } : undefined
  return [
    ...(size === volume.Size ? [] : [{ detail, growth }]),
    ...settings.flatMap(([what, found, wanted]) =>
      wanted === undefined || found === wanted ? [] : { detail: `${name} ${what}: ${found ?? 'none'} -> ${wanted}` },
    ),
  ]
}
