import { option, sh, type Word } from '../../connection/script.ts'
import { DEFINE_STAT, type FileStatus, parseStatus } from './file-status.ts'
import type { Host } from './host-module.ts'

export interface Entry {
  /** From the root of the tree, with no slash in front. */
  readonly name: string
  /** Of a link itself, never of what it leads to. */
  readonly status: FileStatus
}

export interface Tree {
  /** With `~` and `$VAR` expanded. */
  readonly root: string
  /** Each folder comes before what it holds. `undefined` if the root is not a directory. */
  readonly entries: readonly Entry[] | undefined
  /** What could not be read. */
  readonly complaints: string
}

// One `stat` serves a whole batch. If a file has vanished meanwhile, they are asked for singly, to stay in step.
const DESCRIBE_BATCH = sh`all=$($0 -- "$@" 2>/dev/null) ||
all=$(for each; do line=$($0 -- "$each" 2>/dev/null); printf '%s\n' "\${line:--}"; done)
printf '%s\0' "$all" "$@"`

/** Everything under a folder, in one round trip. `follow` also walks the folders that links lead to. */
export async function listTree(host: Host, root: Word, how: { depth?: number; follow?: boolean } = {}): Promise<Tree> {
  const { stdout, stderr } = await host.run(sh`${DEFINE_STAT}
root=${root}; printf '%s\0' "$root"; [ -d "$root" ] || exit 0; printf '\0'; CDPATH= cd -- "$root" || exit 0
exec find ${how.follow && '-L'} . -mindepth 1 ${option('-maxdepth', how.depth)} -exec sh -c ${DESCRIBE_BATCH.text} "$stat" {} +`)
  const [expanded = '', ...fields] = stdout.toString().split('\0')
  const entries: Entry[] = []
  for (let at = 1; at < fields.length - 1; ) {
    for (const line of (fields[at++] ?? '').split('\n')) {
      const name = (fields[at++] ?? '').slice('./'.length)
      if (line !== '-') entries.push({ name, status: parseStatus(line) })
    }
  }
  return { root: expanded, entries: fields.length > 1 ? entries : undefined, complaints: stderr.toString() }
}

/** Joins as Python does: `..` is left for the host, where a link may give it another meaning. */
export const inside = (folder: string, name: string): string => (folder.endsWith('/') ? folder : `${folder}/`) + name
