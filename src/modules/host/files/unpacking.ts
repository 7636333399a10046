import { sh } from '../../../connection/script.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import type { Attributes } from '../shared/file-attributes.ts'
import type { FileStatus } from '../shared/file-status.ts'
import { type Entry, listTree } from '../shared/list-tree.ts'
import { observePath } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'
import type { Archive } from './archive.ts'

// A mode that no archive has. If unpacking changes it, the archive has an entry for its own root.
const UNTOUCHED = 0o1701

export interface Trial {
  /** What the archive holds, as unpacking makes it. The name of its own root, if it has one, is empty. */
  readonly entries: readonly Entry[]
  /** What `dest` has under the same names. */
  readonly present: ReadonlyMap<string, FileStatus>
  /** Every file that both have has the same content, and every link the same target. */
  readonly sameContent: boolean
}

/** What `dest` has under the names that `folder` holds. */
export async function statusesAt(host: Host, folder: string, dest: string): Promise<Map<string, FileStatus>> {
  const [{ entries = [] }, root] = await Promise.all([
    listTree(host, literalPath(folder), { seenFrom: literalPath(dest) }),
    observePath(host, dest, { literal: true, follow: true }),
  ])
  const statuses = new Map(entries.map(({ name, status }) => [name, status]))
  return root.status ? statuses.set('', root.status) : statuses
}

/**
 * Unpacks into a scratch folder and compares that with `dest`. So every kind of archive and option is judged alike,
 * and a damaged archive fails before `dest` is touched.
 */
export async function tryUnpacking(
  host: Host,
  archive: Archive,
  folder: string,
  dest: string,
  { keep_newer, extra_opts }: { keep_newer: boolean; extra_opts: readonly string[] },
): Promise<Trial> {
  const unpacked = await host.run(sh`mkdir -m ${UNTOUCHED.toString(8)} ${folder} && ${archive.unpack(folder)}`, {
    foreign: true,
  })
  if (unpacked.status !== 0) {
    throw failureOf(unpacked, `could not unpack the archive: ${unpacked.stderr.toString().trim()}`)
  }
  const [tree, root, present, compared] = await Promise.all([
    listTree(host, literalPath(folder)),
    observePath(host, folder, { literal: true }),
    statusesAt(host, folder, dest),
    host.run(sh`each() { (cd ${folder} && find . -type "$1" -print0) | (CDPATH= cd -- "$2" && xargs -0 "$3" 2>/dev/null); }
digest() { { ${!keep_newer && sh`each f "$1" cksum;`} each l "$1" readlink; } </dev/null | cksum; }
[ "$(digest ${folder})" = "$(digest ${literalPath(dest)})" ]`),
  ])
  // A folder that was stripped away has become the root.
  const stripped = extra_opts.some((option) => option.startsWith('--strip'))
  const own =
    root.status && (stripped || (root.status.mode & 0o1777) !== UNTOUCHED) ? [{ name: '', status: root.status }] : []
  return { entries: [...own, ...(tree.entries ?? [])], present, sameContent: compared.status === 0 }
}

/** Whether unpacking would change this entry, other than in the attributes that the task sets itself. */
export function isStale(
  { status }: Entry,
  present: FileStatus | undefined,
  wanted: Attributes & { keep_newer: boolean },
) {
  if (!present) return true
  if (status.kind === 'directory') return present.kind !== 'directory' && present.kind !== 'link'
  if (status.kind !== 'file' || present.kind !== 'file') return status.kind !== present.kind
  const [own, other] = [Math.floor(status.modified), Math.floor(present.modified)]
  if (wanted.keep_newer) return other < own
  return (
    other !== own ||
    present.size !== status.size ||
    (wanted.mode === undefined && present.mode !== status.mode) ||
    (wanted.owner === undefined && present.uid !== status.uid)
  )
}
