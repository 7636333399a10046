import { sh } from '../../../../connection/script.ts'
import type { Fields } from '../../../../core/value.ts'
import { rowsOf, wordsOf } from '../../shared/program-output.ts'
import { unescapeOctal } from '../fstab.ts'
import type { Collector, Seen } from './collector.ts'

const DISK_FILES = ['size', 'removable', 'device/model', 'device/vendor', '*/start', '*[0-9]/size']
const QUEUE_FILES = ['rotational', 'scheduler', 'logical_block_size', 'discard_granularity']
const LINK_KINDS = ['id', 'label', 'uuid'] as const

function sizeOf(sectors: number): string {
  const bytes = sectors * 512
  const power = Math.min(5, Math.floor(Math.log2(bytes || 1) / 10))
  return `${(bytes / 1024 ** power).toFixed(2)} ${['Bytes', 'KB', 'MB', 'GB', 'TB', 'PB'][power]}`
}

function linksOf(seen: Seen, device: string) {
  const links = [...seen.output('diskLinks').matchAll(/\/dev\/disk\/by-(\w+)\/(\S+) -> \S*\/(\S+)$/gm)]
  const [ids = [], labels = [], uuids = []] = LINK_KINDS.map((kind) =>
    links.filter((link) => link[1] === kind && link[3] === device).map((link) => link[2]),
  )
  return { ids, labels, uuids }
}

function namesIn(seen: Seen, pattern: RegExp): string[] {
  return seen.paths.flatMap((path) => pattern.exec(path)?.[1] ?? [])
}

function disk(seen: Seen, name: string): Fields {
  const read = (file: string) => seen.file(`/sys/block/${name}/${file}`)
  const sectorsize = read('queue/logical_block_size') ?? '512'
  const partition = (part: string): Fields => {
    const [sectors, links] = [Number(read(`${part}/size`) ?? 0), linksOf(seen, part)]
    const [start, uuid] = [read(`${part}/start`), links.uuids[0] ?? null]
    return { links, sectors, sectorsize: Number(sectorsize), size: sizeOf(sectors), start, uuid }
  }
  const parts = namesIn(seen, /^\/sys\/block\/[^/]+\/([^/]+)\/start$/).filter((part) => read(`${part}/start`))
  return {
    links: linksOf(seen, name),
    model: read('device/model') ?? null,
    vendor: read('device/vendor') ?? null,
    partitions: Object.fromEntries(parts.map((part) => [part, partition(part)])),
    removable: read('removable'),
    rotational: read('queue/rotational'),
    scheduler_mode: /\[(.+)\]/.exec(read('queue/scheduler') ?? '')?.[1] ?? '',
    sectors: Number(read('size')),
    sectorsize,
    size: sizeOf(Number(read('size'))),
    support_discard: read('queue/discard_granularity'),
  }
}

function usageOf(seen: Seen, mount: string): Fields {
  const rows = [...seen.output('usage').matchAll(/^((?:\d+ ){6})(.*)$/gm)]
  const figures = rows.find((row) => row[2] === mount)?.[1]
  if (!figures) return {}
  const [size = 0, total = 0, available = 0, inodes = 0, freeInodes = 0, transfer] = wordsOf(figures).map(Number)
  return {
    block_available: available,
    block_size: transfer,
    block_total: total,
    block_used: total - available,
    inode_available: freeInodes,
    inode_total: inodes,
    inode_used: inodes - freeInodes,
    size_available: size * available,
    size_total: size * total,
  }
}

function mounts(seen: Seen): Fields[] {
  return rowsOf(seen.file('/proc/mounts') ?? '').flatMap((row) => {
    const [device = '', mount = '', fstype, options, dump, passno] = row.split(' ').map(unescapeOctal)
    if (!/^\/|:\//.test(device) || fstype === 'none') return []
    const uuid = linksOf(seen, device.replace(/^\/dev\//, '')).uuids[0] ?? 'N/A'
    return { device, mount, fstype, options, dump: Number(dump), passno: Number(passno), uuid, ...usageOf(seen, mount) }
  })
}

export const storage: Collector = {
  subsets: ['hardware', 'mounts', 'devices'],
  files: ['/proc/mounts'].concat(
    [...DISK_FILES, ...QUEUE_FILES.map((file) => `queue/${file}`)].map((file) => `/sys/block/*/${file}`),
  ),
  probes: ({ timeoutSeconds }) => ({
    diskLinks: sh`[ -d /dev/disk ] && ls -ld ${LINK_KINDS.map((kind) => sh`/dev/disk/by-${kind}/*`)}`,
    // The time limit is for a network file system whose server is gone.
    usage: sh`set --
[ -r /proc/mounts ] && while read -r device mount rest; do
  case $mount in *\\*) mount=$(printf "$mount") ;; esac
  case $device in /* | *:/*) set -- "$@" "$mount" ;; esac
done < /proc/mounts
[ $# = 0 ] || timeout ${timeoutSeconds} stat -f -c '%S %b %a %c %d %s %n' -- "$@"`,
  }),
  read: (seen) => ({
    mounts: mounts(seen),
    devices: Object.fromEntries(namesIn(seen, /^\/sys\/block\/([^/]+)\/size$/).map((name) => [name, disk(seen, name)])),
  }),
}
