import { type Script, sh, type Word } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import type { Fields } from '../../../core/value.ts'

const KINDS = { 1: 'fifo', 2: 'character', 4: 'directory', 6: 'block', 8: 'file', 10: 'link', 12: 'socket' } as const
export type FileKind = (typeof KINDS)[keyof typeof KINDS]

/** What `stat` says of a path. */
export interface FileStatus {
  readonly kind: FileKind
  /** The twelve permission bits. */
  readonly mode: number
  readonly size: number
  readonly uid: number
  readonly gid: number
  /** The id as text, where it has no name. */
  readonly owner: string
  readonly group: string
  readonly inode: bigint
  readonly device: bigint
  readonly links: number
  /** In seconds. */
  readonly accessed: number
  readonly modified: number
  readonly statusChanged: number
  readonly blocks: number
  readonly blockSize: number
  /** Only where SELinux is on. */
  readonly context: string | undefined
}

/** Sets `$stat` to a command that prints one line a path, the size first. It starts no program. */
export const DEFINE_STAT = sh`export LC_ALL=C; stat='stat -c %s/%f/%u/%g/%U/%G/%i/%d/%h/%.6X/%.6Y/%.6Z/%b/%o/'
if [ -e /sys/fs/selinux/enforce ]; then stat=$stat%C
elif [ -d /System/Library ]; then stat='/usr/bin/stat -f %z/%Xp/%u/%g/%Su/%Sg/%i/%d/%l/%Fa/%Fm/%Fc/%b/%k/'; fi`

// `stat` also fails for a file that merely has no SELinux label, so only its silence counts.
/** After `DEFINE_STAT`: puts a path's status line in `$status`, or ends the script. */
export const readStatus = (path: Word): Script => sh`status=$(exec $stat -- ${path}) || [ -n "$status" ] || exit`

export function parseStatus(line: string): FileStatus {
  const [size, type = '', uid = '', gid = '', owner = '', group = '', inode = '', device = '', ...rest] =
    line.split('/')
  const [links = 0, accessed = 0, modified = 0, statusChanged = 0, blocks = 0, blockSize = 0] = rest.map(Number)
  const bits = Number.parseInt(type, 16)
  const kind = (KINDS as Record<number, FileKind>)[bits >> 12]
  if (!kind || rest.length < 7) throw new TaskFailure(`the host's stat program gave an unexpected answer: ${line}`)
  const context = rest[6]?.trim()
  return {
    kind,
    mode: bits & 0o7777,
    size: Number(size),
    uid: Number(uid),
    gid: Number(gid),
    owner: owner === 'UNKNOWN' ? uid : owner,
    group: group === 'UNKNOWN' ? gid : group,
    inode: BigInt(inode),
    device: BigInt(device),
    links,
    accessed,
    modified,
    statusChanged,
    blocks,
    blockSize,
    context: context || undefined,
  }
}

export const octal = (mode: number): string => `0${mode.toString(8).padStart(3, '0')}`

/** What Ansible's `state` result key calls a path. */
export function stateOf(status: FileStatus | undefined): 'absent' | 'link' | 'directory' | 'hard' | 'file' {
  if (!status) return 'absent'
  if (status.kind === 'link' || status.kind === 'directory') return status.kind
  return status.links > 1 ? 'hard' : 'file'
}

/** The keys that Ansible adds to every result that has a `path` or `dest` which exists. */
export function statusFields(status: FileStatus | undefined): Fields {
  if (!status) return {}
  const { uid, gid, owner, group, size, context } = status
  return { uid, gid, owner, group, mode: octal(status.mode), state: stateOf(status), size, secontext: context }
}
