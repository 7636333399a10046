import { basename } from 'node:path'
import { hostPath, sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import type { Fields } from '../../../core/value.ts'
import { requireFile } from '../../../jinja/index.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { applyChanges, hostModule } from '../../sdk/host-module.ts'
import type { ModuleResult } from '../../sdk/module.ts'
import { type Arguments, boolean, path, refused } from '../../sdk/params.ts'
import { atMostOne } from '../../sdk/read-arguments.ts'
import { isUrl } from '../net/http/exchange.ts'
import { download } from '../net/http/fetch-url.ts'
import { attributeParams } from '../shared/file-attributes.ts'
import { type FileStatus, statusFields } from '../shared/file-status.ts'
import { inside } from '../shared/list-tree.ts'
import { type FoundPath, observePath } from '../shared/observe-path.ts'
import { withScratch } from '../shared/scratch.ts'
import { streamOf } from '../shared/write-file.ts'
import { type Archive, archiveParams, openArchive } from './archive.ts'
import { sourceOfFile } from './source.ts'
import { attributeScripts } from './tree-attributes.ts'
import { isStale, statusesAt, tryUnpacking } from './unpacking.ts'

const params = {
  src: path().required().describe('A tar or zip archive in `files/`; with `remote_src`, a path on the host or a URL.'),
  dest: path().required().describe('A folder that exists.'),
  remote_src: boolean(),
  copy: boolean().describe('The opposite of `remote_src`.'),
  creates: path().describe('Do nothing if this path exists.'),
  list_files: boolean().default(false).describe('Return the names in the archive as `files`.'),
  validate_certs: boolean().default(true),
  decrypt: boolean().default(true).describe('Decrypt a source that is a vault.'),
  ...archiveParams,
  ...attributeParams,
  io_buffer_size: refused('muster does not read archives itself, so there is no buffer to size.', 65536),
}

type Args = Arguments<typeof params>

/** Gives the archive's absolute path on the host. */
async function obtain(host: Host, args: Args, scratch: string): Promise<string> {
  const { src, remote_src = args.copy === false } = args
  const file = `${scratch}/archive`
  if (!remote_src) {
    const { surroundings } = host.scope
    const { content } = await sourceOfFile(requireFile(src, 'files', surroundings), surroundings, args.decrypt)
    await host.output(sh`exec cat >${file}`, { stdin: streamOf(content) })
  } else if (isUrl(src)) await download(host, src, { validate_certs: args.validate_certs, saveTo: file })
  else {
    return host.output(sh`src=${hostPath(src)}; case $src in /*) ;; *) src=$PWD/$src;; esac
[ -f "$src" ] && [ -r "$src" ] || { printf "Source '%s' does not exist or is not readable" "$src"; exit 1; }; printf %s "$src"`)
  }
  return file
}

// With --keep-newer-files, GNU tar 1.35 does its work and then fails over each folder that was there already.
const KEPT_FOLDER = 'Unexpected inconsistency when making directory'
const HARMLESS = new RegExp(`^(.*(${KEPT_FOLDER}|is newer or same age|due to previous errors)\\n)+$`)

async function unpack(host: Host, archive: Archive, dest: string): Promise<Fields> {
  const script = archive.unpack(dest)
  const completed = await host.run(script, { foreign: true })
  const [out, err] = [completed.stdout.toString(), completed.stderr.toString()]
  const isFailure = completed.status !== 0 && !(err.includes(KEPT_FOLDER) && HARMLESS.test(err))
  if (isFailure) throw failureOf(completed, `failed to unpack to ${dest}: ${err.trim()}`)
  return { extract_results: { rc: 0, out, err } }
}

async function unarchiveInto(host: Host, args: Args, found: FoundPath, scratch: string): Promise<ModuleResult> {
  const [dest, folder] = [found.path, `${scratch}/trial`]
  const archive = await openArchive(host, await obtain(host, args, scratch), args)
  const { entries, present, sameContent } = await tryUnpacking(host, archive, folder, dest, args)
  const stale = entries.filter((entry) => isStale(entry, present.get(entry.name), args))
  const outdated = stale.length > 0 || !sameContent
  const adjustments = (statuses: ReadonlyMap<string, FileStatus>) => {
    const own = entries.flatMap(({ name }) => {
      const status = statuses.get(name)
      return status ? [[inside(dest, name), status] as const] : []
    })
    return attributeScripts(new Map(own), args, found.umask)
  }

  const changed = outdated || adjustments(present).length > 0
  const applying = changed && !host.check
  const extraction = applying && outdated && (await unpack(host, archive, dest))
  if (applying) await applyChanges(host, adjustments(outdated ? await statusesAt(host, folder, dest) : present))
  const { status } = applying ? await observePath(host, dest, { literal: true }) : found
  const files = args.list_files ? (await host.output(archive.list)).split('\n').filter(Boolean) : undefined
  return {
    fields: { changed, handler: archive.handler, dest, src: args.src, files, ...extraction, ...statusFields(status) },
    differences: outdated
      ? [{ note: [`${basename(args.src)} differs from ${dest}`, ...stale.map(({ name }) => `  ./${name}`)].join('\n') }]
      : [],
  }
}

export const unarchive = hostModule({
  name: 'unarchive',
  summary: 'Unpack a tar or zip archive on the host.',
  notes: [
    'It needs `tar` or `unzip` on the host, and `curl` for a URL.',
    'It first unpacks into `$TMPDIR` or `/var/tmp` to compare, in check mode too, and needs the room for that.',
  ],
  params,

  async act(host, args) {
    atMostOne(args, 'copy', 'remote_src')
    if (args.include.length > 0 && args.exclude.length > 0) atMostOne(args, 'include', 'exclude')
    const [found, made] = await Promise.all([
      observePath(host, args.dest, { follow: true }),
      args.creates ? host.run(sh`[ -e ${hostPath(args.creates)} ]`) : undefined,
    ])
    if (made?.status === 0) {
      return { fields: { changed: false, skipped: true, msg: `skipped, since ${args.creates} exists` } }
    }
    if (found.status?.kind !== 'directory') {
      throw new TaskFailure(
        `dest '${found.path}' must be an existing dir`,
        {},
        { hint: 'Make it first, with file: state=directory.' },
      )
    }
    return withScratch(host, (scratch) => unarchiveInto(host, args, found, scratch))
  },
})
