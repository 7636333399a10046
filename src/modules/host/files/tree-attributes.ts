import { lines, type Script } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { chunks } from '../../../core/lists.ts'
import type { Host } from '../../sdk/host.ts'
import { type Attributes, type Settings, setAttributes, settingsFor } from '../shared/file-attributes.ts'
import type { FileStatus } from '../shared/file-status.ts'
import { inside, listTree, type Tree } from '../shared/list-tree.ts'
import { observePath } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'

export type Statuses = Map<string, FileStatus>

/** All that a tree holds. With `follow`, also what its links lead to, which takes further round trips. */
export async function statusesIn(
  host: Host,
  tree: Tree,
  follow: boolean,
  all: Statuses = new Map(),
): Promise<Statuses> {
  if (tree.complaints) throw new TaskFailure(`could not read all of ${tree.root}: ${tree.complaints.trim()}`)
  const fresh = (tree.entries ?? [])
    .map(({ name, status }) => ({ path: inside(tree.root, name), status }))
    .filter(({ path }) => !all.has(path))
  for (const { path, status } of fresh) all.set(path, status)
  const links = follow ? fresh.filter(({ status }) => status.kind === 'link') : []
  const targets = await Promise.all(links.map(({ path }) => observePath(host, path, { literal: true, follow })))
  for (const { realPath, status } of targets) {
    if (!status || all.has(realPath)) continue
    all.set(realPath, status)
    if (status.kind === 'directory') await statusesIn(host, await listTree(host, literalPath(realPath)), follow, all)
  }
  return all
}

// Few enough to stay under any system's limit on the length of a command line.
const PATHS_A_COMMAND = 200

export const inBatches = (paths: readonly string[], command: (paths: Script[]) => Script): Script[] =>
  chunks(paths.map(literalPath), PATHS_A_COMMAND).map((batch) => command(batch))

/** One script for all the paths whose attributes are not as wanted, or none if they all are. */
export function attributeScripts(statuses: Statuses, wanted: Attributes, umask: number): Script[] {
  const groups = new Map<string, { settings: Settings; paths: string[] }>()
  for (const [path, status] of statuses) {
    const settings = settingsFor(wanted, status, umask)
    if (!settings) continue
    const key = JSON.stringify(settings)
    const group = groups.get(key) ?? { settings, paths: [] }
    group.paths.push(path)
    groups.set(key, group)
  }
  const scripts = [...groups.values()].flatMap(({ settings, paths }) =>
    inBatches(paths, (batch) => setAttributes(batch, settings)),
  )
  return scripts.length > 0 ? [lines(scripts)] : []
}
