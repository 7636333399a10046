import pLimit from 'p-limit'
import { hostPath, lines, type Script, sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { applyChange, type Change, type Decision } from '../../sdk/host-module.ts'
import { cheaply, combine, quietly, unchanged } from '../shared/decisions.ts'
import { type Attributes, ensureAttributes, setAttributes } from '../shared/file-attributes.ts'
import { attributeDifference } from '../shared/file-difference.ts'
import { inside } from '../shared/list-tree.ts'
import { type FoundPath, observePath } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'
import { makeFolders } from '../shared/write-file.ts'
import type { Item } from './source-tree.ts'
import { decideTransfer, observeDestination, type TransferOptions } from './transfer.ts'

export interface FoundTree {
  readonly root: FoundPath
  readonly entries: readonly { readonly item: Item; readonly found: FoundPath }[]
}

export async function observeTree(host: Host, dest: string, items: readonly Item[], options: TransferOptions) {
  // A `$` in the name of a file that is being copied is a plain character, so `dest` is expanded on its own.
  const folder = /^~|\$/.test(dest) ? await host.output(sh`printf %s ${hostPath(dest)}`) : dest
  const observe = (item: Item) => {
    const path = inside(folder, item.name)
    if (item.kind === 'file') return observeDestination(host, path, item.source, options, { literal: true })
    return observePath(host, path, { literal: true, follow: item.kind === 'directory' })
  }
  const [root, entries] = await Promise.all([
    observePath(host, folder, { literal: true, follow: true }),
    Promise.all(items.map(async (item) => ({ item, found: await observe(item) }))),
  ])
  return { root, entries }
}

function folderScript(found: FoundPath, above: readonly string[], wanted: Attributes): Script[] {
  if (!found.status) return [makeFolders([...above, found.realPath], wanted, found.umask)]
  if (found.status.kind !== 'directory') throw new TaskFailure(`${found.path} is in the way of a folder`)
  return []
}

function decideLink(found: FoundPath, target: string, { force, owner, group }: TransferOptions): Decision {
  const { path, link, status } = found
  if (status && !force) return unchanged()
  if (link?.target === target) {
    return ensureAttributes({ ...found, realPath: path, status: link.status }, { owner, group })
  }
  if (status?.kind === 'directory') throw new TaskFailure(`the folder ${path} is in the way of a link`)
  const script = lines([
    sh`ln -sfn -- ${target} ${literalPath(path)} || exit`,
    setAttributes(literalPath(path), { owner, group, isLink: true }),
  ])
  return {
    changes: [cheaply(script)],
    differences: [attributeDifference(path, { src: [link?.target ?? 'none', target] })],
  }
}

function decideEntry(
  { item, found }: FoundTree['entries'][number],
  options: TransferOptions,
  folders: Attributes,
): Decision {
  if (item.kind === 'link') return decideLink(found, item.target, options)
  if (item.kind === 'directory') {
    if (!options.force) return unchanged()
    // Copying `etc/app/x` to `/` must not hand over /etc, so of the controller's folders only an empty one counts.
    if (item.from === 'host') return ensureAttributes(found, { ...folders, mode: undefined })
    return item.holdsFiles ? unchanged() : ensureAttributes(found, folders)
  }
  const mode = options.mode ?? (item.keepMode && !found.status ? 'preserve' : undefined)
  return decideTransfer({ ...found, missingFolders: [] }, item.source, { ...options, mode })
}

const WRITES_AT_ONCE = 32

/** Sends changes without waiting for each answer. It fails only once none of them is still under way. */
function together(changes: readonly Change[]): Change {
  return async (host) => {
    const limit = pLimit(WRITES_AT_ONCE)
    const failures: unknown[] = []
    await limit.map(changes, async (change) => {
      if (failures.length === 0) await applyChange(host, change).catch((error) => failures.push(error))
    })
    if (failures.length > 0) throw failures[0]
    return undefined
  }
}

export function decideTree({ root, entries }: FoundTree, options: TransferOptions, folders: Attributes): Decision {
  const making = [
    ...folderScript(root, root.missingFolders, folders),
    ...entries.flatMap(({ item, found }) =>
      item.kind === 'directory'
        ? folderScript(found, [], { ...folders, mode: folders.mode ?? (item.from === 'host' ? item.mode : undefined) })
        : [],
    ),
  ]
  const { changes, differences } = quietly(combine(...entries.map((entry) => decideEntry(entry, options, folders))))
  return {
    changes: [...(making.length > 0 ? [lines(making)] : []), ...(changes.length > 0 ? [together(changes)] : [])],
    differences,
  }
}
