import { posix } from 'node:path'
import { lines, sh } from '../../../connection/script.ts'
import { MusterError, TaskFailure } from '../../../core/errors.ts'
import type { Fields } from '../../../core/value.ts'
import type { Host } from '../../sdk/host.ts'
import { applyChange, type Change, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, listOf, oneOf, path } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { combine, withFields } from '../shared/decisions.ts'
import {
  attributeParams,
  changeThenDescribe,
  ensureAttributes,
  setAttributes,
  settingsFor,
  settingsForNew,
} from '../shared/file-attributes.ts'
import { octal, statusFields } from '../shared/file-status.ts'
import { inside } from '../shared/list-tree.ts'
import { type FoundPath, observePath } from '../shared/observe-path.ts'
import { withScratch } from '../shared/scratch.ts'
import { commonRoot, type Member, membersOf } from './packing/members.ts'
import { compressingPacker, FORMATS, nameList, type Packer, tarPacker, zipPacker } from './packing/packers.ts'
import { findSources, isPattern, type Source } from './packing/sources.ts'

const nonEmptyPath = () =>
  path().map((value, name) => {
    if (value !== '') return value
    throw new ParameterError(name, `${name} has an empty entry`)
  })

const params = {
  path: listOf(nonEmptyPath()).required().describe('Files, folders and patterns, on the host.'),
  dest: path().describe('For a single file, it is by default that path with the format after it.'),
  format: oneOf(...FORMATS).default('gz'),
  force_archive: boolean().default(false).describe('Put even a single file in a tar archive, not only compress it.'),
  exclude_path: listOf(path()).default([]).describe('Entries of `path` to leave out. It does not reach into folders.'),
  exclusion_patterns: listOf(path())
    .default([])
    .describe("Shell patterns for names in the archive to leave out. For a folder's contents, end one with `/*`."),
  remove: boolean().default(false).describe('Then delete what is in the archive.'),
  ...attributeParams,
}
type Wanted = Arguments<typeof params>

interface Job {
  readonly dest: FoundPath
  /** The absolute path that is written. */
  readonly file: string
  readonly packer: Packer
  readonly members: readonly Member[]
  readonly sources: readonly Source[]
}

const namesOf = (members: readonly Member[]) => members.map(({ name }) => name)
const filesOf = (members: readonly Member[]) => members.filter(({ kind }) => kind !== 'folder')
const pathsOf = (entries: readonly { path: string }[]) => entries.map(({ path }) => path)

/** The archive is made beside its place and then moved there, so an older one stays whole until then. */
function write({ dest, file, packer, members }: Job, wanted: Wanted, outcome: Fields): Change {
  const { status: old, umask, missingFolders } = dest
  const settings = old ? (settingsFor(wanted, old, umask) ?? {}) : settingsForNew(wanted, 'file', umask)
  async function draftIn(host: Host, folder: string) {
    // zip would add an extension to a name that has none.
    const draft = `${folder}/draft.${wanted.format}`
    await packer.pack(host, namesOf(members), draft)
    const script = lines([
      old && sh`chown ${`${old.uid}:${old.gid}`} ${draft} 2>/dev/null; chmod ${octal(old.mode)} ${draft} || exit`,
      setAttributes(draft, settings),
      sh`mv -f ${draft} ${file} || ${wanted.unsafe_writes && sh`cat <${draft} >${file} ||`} exit`,
    ])
    return { ...(await applyChange(host, changeThenDescribe(script, file))), ...outcome }
  }
  return (host) => {
    if (missingFolders.length > 0)
      throw new TaskFailure(`Destination directory ${missingFolders.at(-1)} does not exist`)
    return withScratch(host, (folder) => draftIn(host, folder), wanted.unsafe_writes ? undefined : posix.dirname(file))
  }
}

/** Deletes, each by its name, the files that the finished archive holds, and then the folders that this left empty. */
function removeArchived({ file, packer, members, sources }: Job): Change {
  const folders = pathsOf([...sources, ...members].filter(({ kind }) => kind === 'folder'))
  return async (host) => {
    if ((await packer.compare(host, namesOf(members), file)) === 'other') {
      throw new MusterError(`${file} does not hold the files as they are now, so none was removed`, {
        hint: 'Stop what writes to them, and run again.',
      })
    }
    await host.output(sh`sync ${file} ${posix.dirname(file)} 2>/dev/null || sync; xargs -0 -r rm -f --`, {
      stdin: nameList(pathsOf(filesOf(members))),
    })
    await host.run(sh`xargs -0 -r rmdir --`, { stdin: nameList(folders.sort().reverse()) })
    return undefined
  }
}

function refuseDest({ dest, file, sources }: Job, { path, remove }: Wanted): void {
  if (dest.status && dest.status.kind !== 'file') {
    const what = dest.status.kind === 'directory' ? 'is a directory' : 'is not a regular file'
    throw new ParameterError('dest', `${dest.path} ${what}`, "Give the archive's own name.")
  }
  if (!path.some(isPattern) && sources.every(({ kind }) => kind === 'unfit')) {
    throw new ParameterError('path', `nothing to put in ${dest.path} but itself or a socket`)
  }
  const above = sources.find((source) => source.inside && file.startsWith(inside(source.path, '')))
  if (remove && above) {
    throw new ParameterError('dest', `cannot combine remove with an archive that is contained in ${above.path}`)
  }
}

/** Reads the sources, and settles what is to be packed into what. */
async function jobOf(host: Host, wanted: Wanted) {
  const { format, force_archive, exclusion_patterns = [] } = wanted
  const found = await findSources(host, wanted.path, wanted.exclude_path.filter(Boolean), wanted.dest)
  const bare = (path: string) => path.replace(/(?<=.)\/$/, '')
  const excluded = new Set(found.excluded.map(bare))
  const sources = found.sources.filter(({ path }) => !excluded.has(bare(path)))
  const [first] = sources
  if (!first) throw new ParameterError('path', `no source paths were found: ${wanted.path.join(', ')}`)
  const isSingle = sources.length === 1 && !first.inside && !force_archive && !wanted.path.some(isPattern)
  if (!isSingle && !wanted.dest) throw new ParameterError('dest', 'dest is needed for an archive of files or folders')

  const arcroot = commonRoot(pathsOf(sources))
  const compressing = isSingle ? compressingPacker(arcroot, format) : undefined
  const packer = compressing ?? (format === 'zip' ? zipPacker(arcroot) : tarPacker(arcroot, format))
  const [dest] = await Promise.all([
    observePath(host, wanted.dest || `${first.path}.${format}`, { follow: true, literal: !wanted.dest }),
    host.output(packer.programs),
  ])
  const missing = pathsOf(sources.filter(({ kind }) => kind === 'missing'))
  return {
    ...{ dest, packer, sources, isCompressed: compressing !== undefined },
    file: dest.realPath.startsWith('/') ? dest.realPath : inside(found.cwd, dest.realPath),
    members: membersOf(sources, arcroot, exclusion_patterns, format === 'zip'),
    fields: { arcroot, missing, expanded_paths: pathsOf(found.sources), expanded_exclude_paths: found.excluded },
  }
}

const ARCHIVE_NAME = /\.(tar(\.(gz|bz2|xz))?|tgz|tbz2|txz|zip)$/i

/** Whether the sources are gone, perhaps through an earlier `remove`. An archive of nothing must not replace theirs. */
function isSpent({ sources, members, dest }: Job, isCompressed: boolean, remove: boolean): boolean {
  if (sources.every(({ kind }) => kind === 'missing' || kind === 'unfit')) return true
  return filesOf(members).length === 0 && (isCompressed || (remove && dest.status !== undefined))
}

export const createArchive = hostModule({
  name: 'archive',
  collections: ['community.general'],
  summary: 'Pack files of the host into an archive there, or compress one.',
  notes: [
    'The host needs GNU tar and the compressor, or zip and unzip.',
    'An archive that holds the files as they are is left alone, and check mode tells whether it does. A tar archive that Ansible made is written once more, and the other way round.',
    '`remove` reads the finished archive back, and deletes only the files that match it, and folders that are then empty. What was excluded stays, where Ansible deletes a folder whole.',
    'Paths in the result are absolute and sorted.',
  ],
  params,

  async observe(host, wanted) {
    const job = await jobOf(host, wanted)
    const spent = isSpent(job, job.isCompressed, wanted.remove)
    refuseDest(job, wanted)
    const holding = !spent && job.dest.status && (await job.packer.compare(host, namesOf(job.members), job.file))
    // What an interrupted `remove` left is already in the archive, which must not lose the rest.
    return { job, spent, upToDate: holding === 'same' || (holding === 'more' && wanted.remove) }
  },

  decide(wanted, { job, spent, upToDate }) {
    const { dest, members, fields, isCompressed } = job
    const presentKind = ARCHIVE_NAME.test(dest.path) || !isCompressed ? 'archive' : 'compress'
    const before = { ...fields, dest: dest.path, dest_state: dest.status ? presentKind : 'absent', archived: [] }
    if (spent) return withFields(ensureAttributes(dest, wanted), before)

    const archiveKind = fields.missing.length > 0 ? 'incomplete' : 'archive'
    const outcome = { dest_state: isCompressed ? 'compress' : archiveKind, archived: pathsOf(members) }
    const packing = upToDate
      ? withFields(ensureAttributes(dest, wanted), { ...before, ...outcome })
      : {
          changes: [write(job, wanted, outcome)],
          fields: { ...statusFields(dest.status), ...before },
          differences: [{ note: `pack ${members.length} entries into ${dest.path}` }],
        }
    if (!wanted.remove) return packing
    return combine(packing, {
      changes: [removeArchived(job)],
      differences: [{ note: 'remove what is in the archive' }],
    })
  },
})
