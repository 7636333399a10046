import { hostPath, lines, option, resolvedPath, type Script, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { keepSecret } from '../../../secrets/secrets.ts'
import { failureOf } from '../../sdk/host.ts'
import { applyChanges, type Change, type Decision, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, path, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { combine, quietly, withFields } from '../shared/decisions.ts'
import { type FoundPath, observeFile, observePath, textOf } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'
import { rowsOf } from '../shared/program-output.ts'
import { SYSTEM_PATH } from '../shared/survey.ts'
import { expandOnHost } from '../shared/words.ts'
import { backupParam, ensureContent } from '../shared/write-file.ts'
import { type FstabEntry, parseFstabLine, withEntry, withoutEntry } from './fstab.ts'

const params = {
  path: path().required().aliases('name'),
  state: oneOf('mounted', 'present', 'unmounted', 'absent', 'absent_from_fstab', 'remounted', 'ephemeral')
    .required()
    .describe('`present` only writes fstab; `ephemeral` only mounts; `absent` also removes the empty folder.'),
  src: path(),
  fstype: text(),
  opts: text(),
  opts_no_log: boolean().default(false).describe('`opts` holds a secret.'),
  dump: text().default('0'),
  passno: text().default('0'),
  boot: boolean().default(true).describe('Mount it at boot.'),
  fstab: path().default('/etc/fstab'),
  backup: backupParam,
}
type Wanted = Arguments<typeof params>

interface Found {
  readonly table: FoundPath
  readonly point: FoundPath
  /** With `~` and `$VAR` expanded. */
  readonly src: string | undefined
  readonly mounted: FstabEntry | undefined
}

function wantedEntry({ src, fstype, opts = 'defaults', dump, passno, boot, state }: Wanted, name: string): FstabEntry {
  if (!src || !fstype) {
    throw new ParameterError(src ? 'fstype' : 'src', `state is ${state}, so src and fstype are needed`)
  }
  const manual = !boot && !opts.split(',').includes('noauto')
  return { src, name, fstype, opts: manual ? `${opts},noauto` : opts, dump, passno }
}

const edit = ({ backup }: Wanted, table: FoundPath, after: string): Decision =>
  after === textOf(table) ? { changes: [] } : quietly(ensureContent(table, after, { backup }), 'backup_file')

/** An entry that cannot be mounted could stop the next boot, so a failure puts the table back. */
function mountOrUndo(script: Script, { table, point }: Found): Change {
  return async (host) => {
    const made = point.status ? [] : [point.path, ...point.missingFolders.toReversed()].map(literalPath)
    const completed = await host.run(lines([SYSTEM_PATH, made[0] && sh`mkdir -p ${made[0]} || exit`, script]), {
      foreign: true,
    })
    if (completed.status === 0) return undefined
    if (made[0]) await host.run(sh`rmdir ${made}`)
    const now = await observeFile(host, table.path, { literal: true })
    if (textOf(now) !== textOf(table)) await applyChanges(host, ensureContent(now, textOf(table)).changes)
    throw failureOf(completed, `Error mounting ${point.path}: ${completed.stderr.toString().trim()}`)
  }
}

function decide(wanted: Wanted, found: Found): Decision {
  const { table, point, mounted } = found
  const place = literalPath(point.path)
  const unmount = mounted ? [sh`umount ${place}`] : []
  const mount = sh`mount ${wanted.fstab !== '/etc/fstab' && ['-T', literalPath(table.path)]}`
  const forget = () => edit(wanted, table, withoutEntry(textOf(table), point.path, wanted.src))
  switch (wanted.state) {
    case 'unmounted':
      return { changes: unmount }
    case 'absent_from_fstab':
      return forget()
    case 'absent': {
      const forgotten = forget()
      if (forgotten.changes.length === 0) return forgotten
      return combine({ changes: unmount }, forgotten, { changes: point.status ? [sh`rmdir ${place}`] : [] })
    }
    case 'remounted': {
      const remount = sh`${mount} -o ${wanted.opts ? `remount,${wanted.opts}` : 'remount'} ${place}`
      return { changes: [mounted ? remount : sh`${mount} ${option('-o', wanted.opts)} ${place}`] }
    }
    case 'ephemeral': {
      const { src, fstype, opts } = wantedEntry({ ...wanted, boot: true }, point.path)
      if (mounted && mounted.src !== src && !/\bbind\b/.test(opts) && !mounted.src.startsWith('/dev/loop')) {
        throw new MusterError(`${mounted.src} is already mounted on ${point.path}`)
      }
      const script = sh`mount -t ${fstype} -o ${mounted ? `remount,${opts}` : opts} -- ${src} ${place}`
      return { changes: [mountOrUndo(script, found)] }
    }
    default: {
      const entry = wantedEntry(wanted, point.path)
      const written = edit(wanted, table, withEntry(textOf(table), entry))
      if (wanted.state === 'present' || entry.fstype === 'swap' || (mounted && written.changes.length === 0)) {
        return written
      }
      // A remount cannot change what is mounted.
      const before = rowsOf(textOf(table))
        .map(parseFstabLine)
        .find((each) => each?.name === entry.name)
      const moved = before !== undefined && before.src !== entry.src
      const again = sh`${!moved && sh`${mount} -o remount ${place} ||`} { umount ${place} && ${mount} ${place}; }`
      return combine(written, { changes: [mountOrUndo(mounted ? again : sh`${mount} ${place}`, found)] })
    }
  }
}

export const mount = hostModule({
  name: 'mount',
  collections: ['ansible.posix'],
  summary: 'Mount or unmount a file system, and keep its entry in fstab.',
  params,

  async observe(host, { path, src, fstab, opts, opts_no_log }): Promise<Found> {
    if (opts_no_log && opts) keepSecret(opts)
    const [table, point, mounts, resolved, source] = await Promise.all([
      observeFile(host, fstab),
      observePath(host, path, { follow: true }),
      host.output(sh`cat /proc/mounts`),
      host.run(resolvedPath(hostPath(path))),
      src && expandOnHost(host, src),
    ])
    const entries = rowsOf(mounts).map(parseFstabLine)
    const real = resolved.stdout.toString().replace(/\n$/, '')
    return { table, point, src: source, mounted: entries.findLast((entry) => entry?.name === real) }
  },

  decide(given, found) {
    const wanted = { ...given, src: found.src }
    const { src, fstype, opts = 'defaults', dump, passno, boot, state } = wanted
    const echoed = { name: found.point.path, src, fstype, dump, passno, boot: boot ? 'yes' : 'no', fstab: wanted.fstab }
    const writes = state === 'present' || state === 'mounted'
    const fields = { ...echoed, opts: writes ? wantedEntry(wanted, '').opts : opts, backup_file: '' }
    return withFields(decide(wanted, found), fields)
  },
})
