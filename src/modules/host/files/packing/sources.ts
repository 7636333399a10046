import { hostPath, lines, type Script, sh } from '../../../../connection/script.ts'
import { textFromBytes } from '../../../../python/surrogate-escape.ts'
import { failureOf, type Host } from '../../../sdk/host.ts'
import { anyPathMatches } from '../../shared/words.ts'

/** `special` is a pipe or a device. `unfit` is a socket, or the archive itself. */
export type Kind = 'file' | 'link' | 'link-to-folder' | 'folder' | 'special' | 'unfit' | 'unreadable' | 'missing'

export interface SourceEntry {
  /** Absolute. */
  readonly path: string
  readonly kind: Kind
}

/** One of the paths that the task names, or that one of its patterns matches. */
export interface Source extends SourceEntry {
  /** All that is under a folder, or under a link to one; `undefined` for anything else. */
  inside: SourceEntry[] | undefined
}

export const isPattern = (path: string): boolean => /[*?]/.test(path)

/** Says what each of its arguments is. `$0` is the archive. */
const CLASSIFY = sh`for each; do
  if [ -h "$each" ] && [ -d "$each" ]; then kind=link-to-folder
  elif [ -h "$each" ]; then kind=link
  elif [ ! -e "$each" ]; then kind=missing
  elif [ -S "$each" ] || [ "$each" -ef "$0" ]; then kind=unfit
  elif [ ! -r "$each" ]; then kind=unreadable
  elif [ -f "$each" ]; then kind=file
  elif [ ! -d "$each" ]; then kind=special
  elif [ -x "$each" ]; then kind=folder
  else kind=unreadable; fi
  printf '%s\0' "$kind" "$each"
done`

const DEFINITIONS = sh`each_of() { action=$1; shift; for path; do
  case $path in /*) ;; *) path=\${PWD%/}/$path;; esac; "$action" "$path"
done; }
exclude() { printf '%s\0' excluded "$1"; }
walk() {
  printf '%s\0' source ''; sh -c ${CLASSIFY.text} "$dest" "$1"
  [ -d "$1" ] || return 0
  printf '%s\0' opened ''; find "\${1%/}/" -mindepth 1 -exec sh -c ${CLASSIFY.text} "$dest" {} + 2>/dev/null
}`

// `anyPathMatches` leaves the matches in `$@`. Some shells match the entries . and .. too.
const forMatches = (action: 'walk' | 'exclude', path: string): Script =>
  isPattern(path)
    ? sh`if ${anyPathMatches(path)}; then for match; do
  case /$match in */. | */..) ;; *) each_of ${action} "$match";; esac; done; fi`
    : sh`each_of ${action} ${hostPath(path)}`

/** Leaves `..` for the host, where a link may give it another meaning. */
const tidy = (path: string) => path.replace(/\/(\.?\/)+/g, '/').replace(/\/\.$/, '/')

/** Expands patterns and walks folders, in one round trip. */
export async function findSources(host: Host, paths: readonly string[], excludes: readonly string[], dest = '') {
  const completed = await host.run(
    lines([
      sh`dest=${hostPath(dest)}; printf '%s\0' cwd "$PWD"`,
      DEFINITIONS,
      ...excludes.map((path) => forMatches('exclude', path)),
      ...paths.map((path) => forMatches('walk', path)),
      sh`:`,
    ]),
  )
  if (completed.status !== 0) throw failureOf({ ...completed, stdout: Buffer.alloc(0) })
  const [, cwd = '/', ...fields] = textFromBytes(completed.stdout).split('\0')
  const sources: Source[] = []
  const excluded: string[] = []
  let current: Source | undefined
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const [word, path] = [fields[at], tidy(fields[at + 1] ?? '')]
    if (word === 'excluded') excluded.push(path)
    else if (word === 'source') current = undefined
    else if (word === 'opened' && current) current.inside = []
    else if (current) current.inside?.push({ path, kind: word as Kind })
    else {
      current = { path, kind: word as Kind, inside: undefined }
      sources.push(current)
    }
  }
  return { cwd, sources, excluded }
}
