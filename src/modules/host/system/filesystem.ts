import { hostPath, lines, type Script, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { splitWords } from '../../../words/shell-words.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, oneOf, path, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { pairsOf } from '../shared/program-output.ts'
import { needs, PLAIN_LANGUAGE, SYSTEM_PATH, survey } from '../shared/survey.ts'

/** Each with the command that makes one without asking. */
const MAKERS = {
  ext2: ['mkfs.ext2', '-F'],
  ext3: ['mkfs.ext3', '-F'],
  ext4: ['mkfs.ext4', '-F'],
  xfs: ['mkfs.xfs', '-f'],
  btrfs: ['mkfs.btrfs', '-f'],
  f2fs: ['mkfs.f2fs', '-f'],
  vfat: ['mkfs.vfat'],
  swap: ['mkswap', '-f'],
  lvm: ['pvcreate', '-f'],
} as const
type Kind = keyof typeof MAKERS

const MOUNT_POINT = sh`"$(findmnt -fno TARGET -S "$dev" || printf %s "$dev")"`

/** For each kind that can grow: what prints its block size and count, and what grows it. */
function growing(kind: Kind): { measure: Script; grow: Script } {
  if (kind.startsWith('ext')) return { measure: sh`tune2fs -l "$dev"`, grow: sh`resize2fs "$dev"` }
  if (kind === 'xfs') return { measure: sh`xfs_info ${MOUNT_POINT}`, grow: sh`xfs_growfs ${MOUNT_POINT}` }
  throw new ParameterError('resizefs', `muster can grow ext2, ext3, ext4 and xfs, but not ${kind}`)
}

function blocksIn(measured: string) {
  const figures = pairsOf(measured, ':')
  const [, size = figures.get('Block size'), count = figures.get('Block count')] =
    /^data\s+=\s+bsize=(\d+)\s+blocks=(\d+)/m.exec(measured) ?? []
  return { size: Number(size), count: Number(count) }
}

export const filesystem = hostModule({
  name: 'filesystem',
  collections: ['community.general'],
  summary: 'Make, grow or wipe a file system.',
  notes: [
    'A device with a partition table counts as in use, and needs `force`. Only the ext family is tested on real tools.',
  ],
  params: {
    dev: path().required().aliases('device'),
    fstype: oneOf(...(Object.keys(MAKERS) as Kind[])).aliases('type'),
    state: oneOf('present', 'absent').default('present'),
    opts: text().default('').describe('More arguments for mkfs.'),
    force: boolean().default(false).describe('Make a new one whatever is there, on every run.'),
    resizefs: boolean().default(false).describe('Grow it to fill the device.'),
    uuid: refused("Give mkfs's own option in opts."),
  },

  async observe(host, { dev, fstype, resizefs }) {
    const found = await survey(host, {
      program: needs('blkid'),
      exists: sh`${PLAIN_LANGUAGE}; dev=${hostPath(dev)}; [ -e "$dev" ]`,
      // To blkid, a device that it may not read looks like an empty one.
      readable: sh`[ ! -e "$dev" ] || [ -r "$dev" ] || { echo "cannot read $dev: the task needs become: true" >&2; exit 1; }`,
      signatures: sh`blkid -p -o export "$dev"`,
      bytes: resizefs && sh`if [ -b "$dev" ]; then blockdev --getsize64 "$dev"; else wc -c <"$dev"; fi`,
      measured: resizefs && fstype && growing(fstype).measure,
    })
    const signatures = pairsOf(found.signatures.text)
    const table = signatures.has('PTTYPE') ? 'a partition table' : undefined
    const unclear = [0, 2].includes(found.signatures.status) ? undefined : 'something that blkid cannot tell'
    return {
      exists: found.exists.ok,
      holds: signatures.get('TYPE')?.replace('LVM2_member', 'lvm') ?? table ?? unclear,
      bytes: Number(found.bytes.text),
      blocks: blocksIn(found.measured.text),
    }
  },

  decide({ dev, fstype, state, opts, force, resizefs }, { exists, holds, bytes, blocks }) {
    const change = (script: Script, after: string) => ({
      changes: [lines([SYSTEM_PATH, sh`dev=${hostPath(dev)}`, script])],
      differences: [{ path: dev, before: `${holds ?? 'nothing'}\n`, after: `${after}\n` }],
    })
    if (state === 'absent') {
      return exists && holds && holds !== 'a partition table' ? change(sh`wipefs --all "$dev"`, 'nothing') : []
    }
    if (fstype === undefined) throw new ParameterError('fstype', 'missing required arguments: fstype')
    if (!exists) throw new MusterError(`Device ${dev} not found.`)
    if (holds === undefined || (force && !(resizefs && holds === fstype))) {
      return change(sh`${MAKERS[fstype]} ${splitWords(opts)} "$dev"`, fstype)
    }
    if (holds !== fstype) {
      throw new MusterError(`${dev} already holds ${holds}`, { hint: 'force: true replaces it, and all its data.' })
    }
    if (!resizefs) return []
    if (!blocks.size) throw new MusterError(`cannot tell the size of the file system on ${dev}`)
    return bytes - blocks.size * blocks.count >= blocks.size
      ? change(growing(fstype).grow, `${fstype}, ${bytes} bytes`)
      : []
  },
})
