// A host's disks as lsblk lists them, and what it takes to fill one that has grown.
import { lines, type Script, sh } from '../../../connection/script.ts'
import { needs, PLAIN_LANGUAGE, SYSTEM_PATH } from '../shared/survey.ts'

export interface BlockDevice {
  readonly path: string
  readonly parent: string
  readonly bytes: number
  readonly holds: string
  readonly mountPoint: string
  readonly serial: string
  /** A partition's first sector. */
  readonly start: number | undefined
}

interface EbsVolume {
  readonly id: string
  readonly device: string
}

export const LIST_DEVICES = lines([
  SYSTEM_PATH,
  PLAIN_LANGUAGE,
  sh`lsblk -bnpP -o NAME,PKNAME,SIZE,FSTYPE,MOUNTPOINT,SERIAL 2>/dev/null`,
  sh`grep -H . /sys/class/block/*/start 2>/dev/null || true`,
])

/** From what `LIST_DEVICES` prints. */
export function readBlockDevices(text: string): BlockDevice[] {
  const starts = new Map(
    [...text.matchAll(/^\/sys\/class\/block\/(.+)\/start:(\d+)$/gm)].map(([, name, start]) => [
      `/dev/${name}`,
      Number(start),
    ]),
  )
  return (text.match(/^NAME=.*/gm) ?? []).map((line) => {
    const field = (name: string) => unescaped(new RegExp(`\\b${name}="([^"]*)"`).exec(line)?.[1] ?? '')
    const path = field('NAME')
    return {
      path,
      parent: field('PKNAME'),
      bytes: Number(field('SIZE')),
      holds: field('FSTYPE'),
      mountPoint: field('MOUNTPOINT'),
      serial: field('SERIAL').trim(),
      start: starts.get(path),
    }
  })
}

const unescaped = (text: string) => decodeURIComponent(text.replaceAll('%', '%25').replaceAll('\\x', '%'))

/** NVMe renames devices, but gives the volume's id as the serial number. Xen has none, and keeps the letter. */
export function diskOf(devices: readonly BlockDevice[], { id, device }: EbsVolume): BlockDevice | undefined {
  const disks = devices.filter(({ parent }) => parent === '')
  const onXen = device.replace(/^(?:\/dev\/)?(?:sd|xvd)([a-z]+)\d*$/, '/dev/xvd$1')
  return (
    disks.find(({ serial }) => serial === id.replace('-', '')) ??
    disks.find(({ path }) => path === onXen && path.startsWith('/dev/xvd'))
  )
}

function fileSystemGrowth({ path, holds, mountPoint }: BlockDevice): Script | undefined {
  if (/^ext[34]$/.test(holds)) return sh`resize2fs ${path}`
  if (holds === 'xfs') return sh`xfs_growfs ${mountPoint}`
  return holds === 'btrfs' ? sh`btrfs filesystem resize max ${mountPoint}` : undefined
}

/** Each script may run again. `left` says why the file system stays as it is, if it does. */
export function growthSteps(devices: readonly BlockDevice[], volume: EbsVolume): { scripts: Script[]; left?: string } {
  const disk = diskOf(devices, volume)
  if (!disk) return { scripts: [], left: `no disk there is ${volume.id}` }
  const partitions = devices.filter(({ parent, start }) => parent === disk.path && start !== undefined)
  const last = partitions.toSorted((a, b) => (a.start ?? 0) - (b.start ?? 0)).at(-1) ?? disk
  if (last === disk && disk.holds === '' && disk.mountPoint === '') return { scripts: [] }
  const growing = fileSystemGrowth(last)
  if (!growing) return { scripts: [], left: `${last.path} holds ${last.holds || 'no file system'}` }
  if (!last.mountPoint) return { scripts: [], left: `${last.path} is not mounted` }
  if (last === disk) return { scripts: [growing] }
  // growpart needs a little room, which a full disk lacks. It exits with 1 if the partition is as large as it can be.
  const growpart = sh`${needs('growpart', 'Install it, and run "up" again.')}
TMPDIR=/dev/shm growpart ${disk.path} ${/\d+$/.exec(last.path)?.[0]} || [ $? = 1 ]`
  return { scripts: [growpart, growing] }
}
