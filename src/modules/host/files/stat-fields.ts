import { type Fields, Float } from '../../../core/value.ts'
import { integer } from '../../../python/objects.ts'
import { oneOf } from '../../sdk/params.ts'
import type { FileStatus } from '../shared/file-status.ts'
import { ALGORITHMS } from '../shared/path-script.ts'

export const algorithmParam = oneOf(...ALGORITHMS)
  .default('sha1')
  .aliases('checksum', 'checksum_algo')

const PERMISSION_KEYS = ['xoth', 'woth', 'roth', 'xgrp', 'wgrp', 'rgrp', 'xusr', 'wusr', 'rusr']

/** How `stat` and `find` describe a path. */
export function statFields(path: string, status: FileStatus): Fields {
  const { kind, mode, uid, gid, size } = status
  const nameOf = (name: string, id: number) => (name === String(id) ? undefined : name)
  return {
    path,
    mode: mode.toString(8).padStart(4, '0'),
    isdir: kind === 'directory',
    ischr: kind === 'character',
    isblk: kind === 'block',
    isreg: kind === 'file',
    isfifo: kind === 'fifo',
    islnk: kind === 'link',
    issock: kind === 'socket',
    uid,
    gid,
    size,
    inode: integer(status.inode),
    dev: integer(status.device),
    nlink: status.links,
    atime: new Float(status.accessed),
    mtime: new Float(status.modified),
    ctime: new Float(status.statusChanged),
    ...Object.fromEntries(PERMISSION_KEYS.map((key, bit) => [key, (mode & (1 << bit)) !== 0])),
    isuid: (mode & 0o4000) !== 0,
    isgid: (mode & 0o2000) !== 0,
    pw_name: nameOf(status.owner, uid),
    gr_name: nameOf(status.group, gid),
  }
}
