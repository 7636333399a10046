import { option, sh, type Word } from '../../../connection/script.ts'
import type { Host } from '../../sdk/host.ts'
import { DEFINE_STAT, type FileStatus, parseStatus } from './file-status.ts'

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
  /** Names that a folder lists, but that could not be looked at. */
  readonly unseen: readonly string[]
  /** What could not be read. */
  readonly complaints: string
}

// One `stat` serves a whole batch. If a file is missing, they are asked for singly, to stay in step.
const DESCRIBE_BATCH = sh`cd "$1" || exit; shift
all=$($0 -- "$@" 2>/dev/null) ||
all=$(for each; do line=; [ ! -e "$each" ] && [ ! -h "$each" ] || line=$($0 -- "$each" 2>/dev/null); printf '%s\n' "\${line:--}"; done)
printf '%s\0' "$all" "$@"`

export interface Walk {
  readonly depth?: number | undefined
  /** Also walk the folders that links lead to. */
  readonly follow?: boolean
  /** Describe what this other folder has under the same names, leaving out those that it lacks. */
  readonly seenFrom?: Word
}

/** Everything under a folder, in one round trip. */
export async function listTree(host: Host, root: Word, { depth, follow, seenFrom }: Walk = {}): Promise<Tree> {
  const { stdout, stderr } = await host.run(sh`${DEFINE_STAT}
root=${root} base=${seenFrom ?? root}; case $base in /*) ;; *) base=$PWD/$base;; esac
printf '%s\0' "$root"; [ -d "$root" ] || exit 0; printf '\0'; CDPATH= cd -- "$root" || exit 0
exec find ${follow && '-L'} . -mindepth 1 ${option('-maxdepth', depth)} -exec sh -c ${DESCRIBE_BATCH.text} "$stat" "$base" {} +`)
  const [expanded = '', ...fields] = stdout.toString().split('\0')
  const entries: Entry[] = []
  const unseen: string[] = []
  for (let at = 1; at < fields.length - 1; ) {
    for (const line of (fields[at++] ?? '').split('\n')) {
      const name = (fields[at++] ?? '').slice('./'.length)
      if (line === '-') unseen.push(name)
      else entries.push({ name, status: parseStatus(line) })
    }
  }
  // `hostPath` put `./` in front of a dash.
  return {
    root: expanded.replace(/^\.\/(?=-)/, ''),
    entries: fields.length > 1 ? entries : undefined,
    unseen,
    complaints: stderr.toString(),
  }
}

/** Joins as Python does: `..` is left for the host, where a link may give it another meaning. */
export const inside = (folder: string, name: string): string => (folder.endsWith('/') ? folder : `${folder}/`) + name
