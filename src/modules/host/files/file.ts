import { hostPath, lines, type Script, sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { applyChanges, type Change, type Decision, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, path } from '../../sdk/params.ts'
import { combine, withFields } from '../shared/decisions.ts'
import {
  attributeParams,
  type Birth,
  birthWith,
  changeThenDescribe,
  ensureAttributes,
  setAttributes,
  settingsForNew,
  wantsAttributes,
} from '../shared/file-attributes.ts'
import { attributeDifference } from '../shared/file-difference.ts'
import { stateOf, statusFields } from '../shared/file-status.ts'
import { listTree } from '../shared/list-tree.ts'
import { type FoundPath, observePath } from '../shared/observe-path.ts'
import { writesTo } from '../shared/path-names.ts'
import { literalPath } from '../shared/path-script.ts'
import { ensureAbsent, makeFolders } from '../shared/write-file.ts'
import { hardLink, observeLinkSource, symbolicLink } from './file-link.ts'
import { observeTimes, setTimes, type Times, timeParams, timesDiffer } from './file-times.ts'
import { attributeScripts, inBatches, statusesIn } from './tree-attributes.ts'

const params = {
  path: path().required().aliases('dest', 'name'),
  state: oneOf('absent', 'directory', 'file', 'hard', 'link', 'touch').describe(
    'By default, what the path is now. `file` makes nothing; `touch` does.',
  ),
  src: path().describe('What a link leads to.'),
  force: boolean().default(false).describe('Make a link even if `src` is missing or a file is in the way.'),
  follow: boolean().default(true).describe('Set attributes on what a link leads to, and not on the link.'),
  recurse: boolean().default(false).describe('Set attributes on all that a directory holds.'),
  ...attributeParams,
  ...timeParams,
}

type Args = Arguments<typeof params>
type Seen = Awaited<ReturnType<typeof observe>>

const setsAnything = (args: Args) => wantsAttributes(args) || Boolean(args.modification_time ?? args.access_time)

async function observe(host: Host, args: Args) {
  const { path, src, state, recurse } = args
  const follow = args.follow && state !== 'absent' && (state !== 'link' || setsAnything(args))
  const [found, times, source, contents] = await Promise.all([
    observePath(host, path, { follow, accessTime: args.access_time !== undefined }),
    observeTimes(host, args, state === 'touch' ? 'now' : 'preserve'),
    src ? observeLinkSource(host, path, src, state !== 'hard') : undefined,
    recurse && state !== 'absent' && setsAnything(args)
      ? listTree(host, hostPath(path)).then((tree) => statusesIn(host, tree, follow))
      : undefined,
  ])
  return { found, times, source, contents, check: host.check }
}

function adjust(found: FoundPath, args: Args, times: Times): Decision {
  const { status, realPath } = found
  const stale = status && status.kind !== 'link' && timesDiffer(times, status)
  return combine(ensureAttributes(found, args), { changes: stale ? [setTimes(literalPath(realPath), times)] : [] })
}

function create({ found, times }: Seen, state: string, script: Script, birth?: Birth): Decision {
  const { path, realPath } = found
  return {
    changes: [changeThenDescribe(lines([script, setTimes(literalPath(realPath), times)]), realPath, birth)],
    differences: [attributeDifference(path, { state: ['absent', state] })],
  }
}

function decideDirectory(args: Args, seen: Seen): Decision {
  const { found, times, contents = new Map() } = seen
  const { status, realPath: path, umask } = found
  if (!status) {
    const folders = [...found.missingFolders, path]
    const birth = folders.length === 1 ? birthWith(settingsForNew(args, 'directory', umask), 'directory') : undefined
    return create(seen, 'directory', makeFolders(folders, birth?.rest ?? args, umask), birth)
  }
  if (status.kind !== 'directory') {
    throw new TaskFailure(`${path} already exists as a ${stateOf(status)}`, { path, ...statusFields(status) })
  }
  const stale = [...contents].filter(([, each]) => each.kind !== 'link' && timesDiffer(times, each))
  const touches = inBatches(
    stale.map(([each]) => each),
    (paths) => setTimes(paths, times),
  )
  return combine({ changes: [...attributeScripts(contents, args, umask), ...touches] }, adjust(found, args, times))
}

function decideFile(args: Args, { found, times }: Seen): Decision {
  const { status, realPath: path } = found
  const state = stateOf(status)
  if (state === 'file' || state === 'hard') return adjust(found, args, times)
  const hint = state === 'absent' ? 'To make an empty file, use state: touch.' : undefined
  throw new TaskFailure(
    `file (${path}) is ${state}, cannot continue`,
    { path, state, ...statusFields(status) },
    { hint },
  )
}

function decideTouch(args: Args, seen: Seen): Decision {
  const { status, realPath, umask } = seen.found
  if (status) return adjust(seen.found, args, seen.times)
  const path = literalPath(realPath)
  // A marker that a failed task left behind would pass for its success.
  const make = sh`true >>${path} || exit; made=${path}; trap '[ $? = 0 ] || rm -f -- "$made"' EXIT`
  return create(seen, 'touch', lines([make, setAttributes(path, settingsForNew(args, 'file', umask))]))
}

/** What a new link leads to is known only once it is there. */
function adjustNewLink(path: string, args: Args, times: Times): Change {
  return async (host) => {
    const found = await observePath(host, path, { literal: true, follow: args.follow })
    if (!found.status) host.warn(`${path} leads nowhere, so its attributes were not set`, 'Add follow: false.')
    await applyChanges(host, adjust(found, args, times).changes)
    return statusFields((await observePath(host, path, { literal: true })).status)
  }
}

function decideLink(args: Args, { found, times, source, check }: Seen, state: 'link' | 'hard'): Decision {
  const { path, link } = found
  const own = link?.status ?? found.status
  if (!source && stateOf(own) !== state) throw new TaskFailure(`src is required for creating new ${state} links`)
  // In check mode, the source may be the work of an earlier task that did not really run.
  const expected = source && { ...source, exists: source.exists || check }
  const script = expected && (state === 'link' ? symbolicLink : hardLink)(found, expected, args.force)
  const fields = { dest: path, src: source?.text ?? (args.follow ? link?.target : null), ...statusFields(own) }
  if (!script) {
    const { changes, differences } = adjust(found, args, times)
    const describe = changes.length > 0 && link ? [changeThenDescribe(sh`:`, path)] : []
    return { changes: [...changes, ...describe], fields, differences }
  }
  return {
    changes: [changeThenDescribe(script, path), ...(setsAnything(args) ? [adjustNewLink(path, args, times)] : [])],
    fields,
    differences: [
      attributeDifference(path, link ? { src: [link.target, source?.text] } : { state: [stateOf(own), state] }),
    ],
  }
}

export const file = hostModule({
  name: 'file',
  summary: 'Make or remove a directory, link or empty file, and set the attributes of a path.',
  notes: [
    'Here and in the other file modules, the handling of SELinux contexts has not been tested on a host with SELinux.',
  ],
  params,
  reads: (host, args) => !args.recurse && args.access_time === undefined && observe(host, args),
  // Through a link, attributes reach another file, and a hard link alters its source.
  writes: (args, { found, source }) =>
    source && (args.state !== 'link' || setsAnything(args)) ? 'anything' : writesTo(found),
  observe,

  decide(args, seen) {
    const { found } = seen
    const own = found.link?.status ?? found.status
    const state = args.state ?? (own ? stateOf(own) : args.recurse ? 'directory' : 'file')
    const wrong = (message: string) => new TaskFailure(message, { path: found.path, ...statusFields(own) })
    if (args.recurse && state !== 'directory') throw wrong("recurse option requires state to be 'directory'")
    if (state === 'link' || state === 'hard') return decideLink(args, seen, state)
    if (args.src) throw wrong("src option requires state to be 'link' or 'hard'")
    if (state === 'absent') {
      return withFields(ensureAbsent(found), { path: found.path, state, ...(seen.check && statusFields(own)) })
    }
    if (state === 'touch') return withFields(decideTouch(args, seen), { dest: found.path })
    return withFields((state === 'file' ? decideFile : decideDirectory)(args, seen), { path: found.realPath })
  },
})
