import { hostPath, lines, type Script, sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { textFromBytes } from '../../../python/surrogate-escape.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { DEFINE_STAT, type FileStatus, parseStatus, readStatus } from './file-status.ts'

export const ALGORITHMS = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'] as const
export type Algorithm = (typeof ALGORITHMS)[number]

export interface Look {
  /** Describe what a symbolic link leads to, and not the link. */
  readonly follow?: boolean | undefined
  /** Read a regular file; given a number, only one of at most that many bytes. */
  readonly content?: boolean | number | undefined
  /** Sum a regular file that is readable; given `ifSize`, only one of that size. */
  readonly checksum?: { readonly algorithm: Algorithm; readonly ifSize?: number | undefined } | undefined
  /** The path came from the host or from `name`, so `~` and `$VAR` in it are plain characters. */
  readonly literal?: boolean | undefined
  /** If the path is a directory, look at this entry of it instead. */
  readonly orInside?: string | undefined
}

export interface FoundPath {
  /** As the task gave it, with `~` and `$VAR` expanded. */
  readonly path: string
  /** The path that `status` describes and that a write replaces: `path`, unless a link was followed. */
  readonly realPath: string
  /** `undefined` if nothing is there. */
  readonly status: FileStatus | undefined
  /** Set if `path` itself is a symbolic link. */
  readonly link: { readonly target: string; readonly status: FileStatus } | undefined
  readonly content: Buffer | undefined
  readonly checksum: string | undefined
  /** The folders above an absent path that are absent too, outermost first. */
  readonly missingFolders: readonly string[]
  readonly access: { readonly read: boolean; readonly write: boolean; readonly execute: boolean }
  readonly umask: number
}

/** A path as one word that is not expanded, and that no program takes for an option. */
export const literalPath = (path: string): Script => sh`${path.startsWith('-') ? `./${path}` : path}`

/** A command that prints its stdin's checksum first. macOS has only the second program. */
function checksumCommand(algorithm: Algorithm): Script {
  const other = algorithm === 'md5' ? ['md5', '-q'] : ['shasum', '-a', algorithm.slice(3)]
  return sh`if command -v ${`${algorithm}sum`} >/dev/null; then ${`${algorithm}sum`}; else ${other}; fi`
}

// `read` takes a system call a byte, which up to this size still costs less than starting `cat`.
const READ_BY_SHELL = 1024

// `read` drops NUL bytes, which the length then gives away.
const PRINT_CONTENT = sh`printf +
if [ "$size" -le ${READ_BY_SHELL} ] && [ "$size" -gt 0 ]; then
text=; while IFS= read -r line; do text="$text$line
"; done <"$real" || exit; text=$text$line
[ "\${#text}" -ne "$size" ] || { printf %s "$text"; exit; }
fi
exec cat <"$real"`

// The dots keep a name's own trailing newlines.
const READ_LINK = sh`target=$(readlink -- "$path" && echo .); target=\${target%??}`
const FOLLOW_LINK = sh`real=$(readlink -f -- "$path" && echo .) && real=\${real%??} || real=$path
status=; if [ -e "$real" ]; then ${readStatus(sh`"$real"`)}; fi`

/** For a path that seems absent: holds if it may only be hidden by a closed folder. It leaves the nearest one in `$folder`. */
export const mayBeHidden = (path: Script): Script => sh`{ folder=${path}
until [ -d "$folder" ]; do case $folder in ?*/*) folder=\${folder%/*};; /*) folder=/;; *) folder=.;; esac; done
[ ! -x "$folder" ]; }`

export const DENIED = sh`{ printf '%s: Permission denied\n' "$path" >&2; exit 1; }`

function scriptFor(path: string, { follow, content, checksum, literal, orInside }: Look): Script {
  const wanted = checksum?.ifSize === undefined ? sh`:` : sh`[ "$size" -eq ${checksum.ifSize} ]`
  const fits = typeof content === 'number' ? sh`[ -r "$real" ] && [ "$size" -le ${content} ]` : sh`:`
  return lines([
    DEFINE_STAT,
    sh`path=${literal ? literalPath(path) : hostPath(path)} status= link= target= folder= access= sum=`,
    orInside !== undefined && sh`if [ -d "$path" ]; then path=\${path%/}/${orInside}; fi`,
    sh`real=$path; if [ -h "$path" ]; then ${readStatus(sh`"$path"`)}; link=$status`,
    READ_LINK,
    follow && FOLLOW_LINK,
    sh`elif [ -e "$path" ]; then ${readStatus(sh`"$path"`)}; fi; size=\${status%%/*}`,
    sh`if [ -z "$status" ] && ${mayBeHidden(sh`"$real"`)}; then ${DENIED}; fi`,
    sh`for can in r w x; do [ -$can "$real" ] && access=$access$can; done`,
    sh`regular() { [ -f "$real" ] && [ ! -h "$real" ]; }`,
    checksum &&
      sh`if regular && [ -r "$real" ] && ${wanted}; then sum=$(${checksumCommand(checksum.algorithm)} <"$real") || exit; fi`,
    sh`printf '%s\0' "$path" "$real" "$status" "$link" "$target" "$folder" "$access" "$sum"; umask`,
    content !== undefined && content !== false && sh`if regular && ${fits}; then ${PRINT_CONTENT}; fi`,
  ])
}

const FIELDS = 8

function foldersBetween(existing: string, path: string): string[] {
  const ends = [...path.matchAll(/(?<=[^/])\/+(?=[^/])/g)].map(({ index }) => index)
  const known = path.startsWith(existing) && (existing !== '.' || path.startsWith('./')) ? existing.length : 0
  return ends.filter((end) => end > known).map((end) => path.slice(0, end))
}

function parse(output: Buffer, given: string): FoundPath {
  const fields: string[] = []
  let at = 0
  while (fields.length < FIELDS) {
    const end = output.indexOf(0, at)
    if (end < 0) throw new TaskFailure(`the host gave an incomplete answer about ${given}`)
    fields.push(output.toString('utf8', at, end))
    at = end + 1
  }
  const [path = '', realPath = '', status, link, target = '', folder = '', access = '', sum] = fields
  const end = output.indexOf('\n', at)
  return {
    path: given.startsWith('-') ? path.slice('./'.length) : path,
    realPath: given.startsWith('-') && realPath === path ? path.slice('./'.length) : realPath,
    status: status ? parseStatus(status) : undefined,
    link: link ? { target, status: parseStatus(link) } : undefined,
    content: end + 1 < output.length ? output.subarray(end + 2) : undefined,
    checksum: sum ? sum.split(' ')[0] : undefined,
    missingFolders: status ? [] : foldersBetween(folder, realPath),
    access: { read: access.includes('r'), write: access.includes('w'), execute: access.includes('x') },
    umask: Number.parseInt(output.toString('utf8', at, end), 8),
  }
}

/**
 * A path's state, and its content or checksum, in one round trip that usually starts one program.
 * Several of these in a `Promise.all` share the round trip.
 */
export async function observePath(host: Host, path: string, look: Look = {}): Promise<FoundPath> {
  const completed = await host.run(scriptFor(path, look), { readsFile: true })
  if (completed.status !== 0) throw failureOf({ ...completed, stdout: Buffer.alloc(0) })
  return parse(completed.stdout, path)
}

/** Only for showing in a result: hosts in FIPS mode have no MD5. */
export async function md5Of(host: Host, path: string, look: Look): Promise<string | undefined> {
  const completed = await host.run(scriptFor(path, { ...look, checksum: { algorithm: 'md5' } }))
  return completed.status === 0 ? parse(completed.stdout, path).checksum : undefined
}

/** For editing: follows links and reads the whole file. */
export const observeFile = (host: Host, path: string, look: Look = {}): Promise<FoundPath> =>
  observePath(host, path, { ...look, follow: true, content: true })

/** What was read, as text that keeps every byte; empty if there is no file. */
export const textOf = ({ content }: FoundPath): string => (content ? textFromBytes(content) : '')
