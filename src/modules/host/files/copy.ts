import { statSync } from 'node:fs'
import { posix } from 'node:path'
import { sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { requireFile } from '../../../jinja/index.ts'
import { dumpJson } from '../../../python/json.ts'
import { bytesFromText } from '../../../python/surrogate-escape.ts'
import { toText } from '../../../python/text.ts'
import type { Host } from '../../sdk/host.ts'
import { type Decision, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, anything, boolean, path, text } from '../../sdk/params.ts'
import { combine, withFields } from '../shared/decisions.ts'
import { changeThenDescribe, modeParam } from '../shared/file-attributes.ts'
import { LARGEST_DIFFERENCE } from '../shared/file-difference.ts'
import { statusFields } from '../shared/file-status.ts'
import { inside } from '../shared/list-tree.ts'
import { type FoundPath, md5Of, observePath } from '../shared/observe-path.ts'
import { writesTo } from '../shared/path-names.ts'
import { decideTree, type FoundTree, observeTree } from './copy-tree.ts'
import { LARGEST_IN_MEMORY, type Source, sourceOfBytes, sourceOfFile, sourceOnHost } from './source.ts'
import { treeOnController, treeOnHost } from './source-tree.ts'
import { ANY_SMALL_SOURCE, decideTransfer, type Extent, observeDestination, transferParams } from './transfer.ts'

const params = {
  src: path().describe('A file or folder, looked for in `files/`. With a `/` at its end, only what the folder holds.'),
  content: anything()
    .map((value) => bytesFromText(Array.isArray(value) || value instanceof Map ? dumpJson(value) : toText(value)))
    .describe('The text of the file, instead of `src`. A list or dictionary is written as JSON.'),
  ...transferParams,
  remote_src: boolean().default(false).describe('`src` is on the host.'),
  directory_mode: modeParam().describe('The mode of the folders that are made.'),
  local_follow: boolean().describe('Copy what the links in a source folder lead to, and not the links.'),
  decrypt: boolean().default(true).describe('Decrypt a source that is a vault.'),
  checksum: text().describe('The sha1 that the source must have.'),
}

type Args = Arguments<typeof params>
type Found = { readonly src: string | undefined } & ({ source: Source; found: FoundPath } | { tree: FoundTree })

const fileDestination = ({ dest }: Args, name: string) => (dest.endsWith('/') ? inside(dest, name) : dest)
const treeDestination = ({ dest }: Args, src: string) => (src.endsWith('/') ? dest : inside(dest, posix.basename(src)))

async function observeContent(host: Host, args: Args, content: Buffer): Promise<Found> {
  const source = sourceOfBytes(content)
  const found = await observeDestination(host, args.dest, source, args)
  if (args.dest.endsWith('/') || found.status?.kind === 'directory') {
    throw new TaskFailure('can not use content with a dir as dest')
  }
  return { src: undefined, source, found }
}

async function observeFromController(host: Host, args: Args, src: string): Promise<Found> {
  const { surroundings } = host.scope
  const file = requireFile(src, 'files', surroundings)
  if (statSync(file).isDirectory()) {
    const items = await treeOnController(file, surroundings, args)
    return {
      src: src.endsWith('/') ? inside(file, '') : file,
      tree: await observeTree(host, treeDestination(args, src), items, args),
    }
  }
  const source = await sourceOfFile(file, surroundings, args.decrypt)
  return { src: file, source, found: await observeTarget(host, args, file, source) }
}

function observeTarget(host: Host, args: Args, file: string, source: Extent) {
  const name = posix.basename(file)
  return observeDestination(host, fileDestination(args, name), source, args, { orInside: name })
}

async function observeFromHost(host: Host, args: Args, src: string): Promise<Found> {
  const name = posix.basename(src)
  const look = { checksum: { algorithm: 'sha1' }, content: host.diff && LARGEST_DIFFERENCE } as const
  const [origin, md5, found] = await Promise.all([
    observePath(host, src, { ...look, follow: true }),
    md5Of(host, src, { follow: true }),
    observePath(host, fileDestination(args, name), { ...look, follow: args.follow, orInside: name }),
  ])
  if (!origin.status) throw new TaskFailure(`Source ${origin.path} not found`)
  if (!origin.access.read) throw new TaskFailure(`Source ${origin.path} not readable`)
  if (origin.status.kind !== 'directory' && origin.status.kind !== 'file') {
    throw new TaskFailure(
      `Source ${origin.path} is not a regular file`,
      {},
      { hint: 'To empty a file, give content: "".' },
    )
  }
  if (origin.status.kind === 'file') return { src: origin.path, source: { ...sourceOnHost(origin), md5 }, found }
  const items = await treeOnHost(host, origin.realPath, args)
  return { src: origin.path, tree: await observeTree(host, treeDestination(args, src), items, args) }
}

function describingRoot(decision: Decision, { path, realPath, status }: FoundPath): Decision {
  const changes = decision.changes.length > 0 ? [changeThenDescribe(sh`:`, realPath)] : []
  return combine(decision, { changes, fields: { dest: path, ...statusFields(status) } })
}

export const copy = hostModule({
  name: 'copy',
  summary: 'Copy text, a file or a folder to the host.',
  notes: [
    'The result has the real `src`, where Ansible gives the path of a temporary copy.',
    '`--diff` does not show what comes from a vault file.',
  ],
  params,

  reads(host, args) {
    if (!args.src) return observeDestination(host, args.dest, ANY_SMALL_SOURCE, args)
    if (args.remote_src) return undefined
    const file = requireFile(args.src, 'files', host.scope.surroundings)
    const status = statSync(file)
    const source = status.size > LARGEST_IN_MEMORY ? { size: status.size, bytes: undefined } : ANY_SMALL_SOURCE
    return status.isFile() && observeTarget(host, args, file, source)
  },

  observe(host, args) {
    const { src, content } = args
    if (src && content) throw new TaskFailure('src and content are mutually exclusive')
    if (content) return observeContent(host, args, content)
    if (!src) throw new TaskFailure('src (or content) is required')
    return args.remote_src ? observeFromHost(host, args, src) : observeFromController(host, args, src)
  },

  writes: (args, seen) => ('found' in seen ? writesTo(seen.found, args) : undefined),

  decide(args, seen) {
    const { src } = seen
    const folders = { owner: args.owner, group: args.group, mode: args.directory_mode }
    if ('tree' in seen) {
      const decision = decideTree(seen.tree, args, folders)
      if (!args.remote_src) return withFields(decision, { src, dest: inside(args.dest, '') })
      return withFields(describingRoot(decision, seen.tree.root), { src, checksum: null, md5sum: null })
    }
    const { found, source } = seen
    if (args.checksum && args.checksum !== source.sha1) {
      const fields = { checksum: source.sha1, expected_checksum: args.checksum }
      throw new TaskFailure('Copied file does not match the expected checksum. Transfer failed.', fields)
    }
    const options = { ...args, folders: args.dest.endsWith('/') ? folders : undefined }
    return withFields(decideTransfer(found, source, options), {
      src,
      ...(args.remote_src && { md5sum: source.md5 ?? null, path: undefined }),
    })
  },
})
