// The script that looks at paths. However many they are, it starts `stat` once.
import { hostPath, lines, resolvedPath, Script, sh } from '../../../connection/script.ts'
import { DEFINE_STAT, readStatus } from './file-status.ts'

export const ALGORITHMS = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'] as const
export type Algorithm = (typeof ALGORITHMS)[number]

export interface PathOptions {
  /** Describe what a symbolic link leads to, and not the link. */
  readonly follow?: boolean | undefined
  /** Read a regular file; given a number, only one of at most that many bytes. */
  readonly content?: boolean | number | undefined
  /** Sum a regular file that is readable; given `sizes`, only one whose size is from the first to the second. */
  readonly checksum?: { readonly algorithm: Algorithm; readonly sizes?: readonly [number, number] } | undefined
  /** The path came from the host or from `name`, so `~` and `$VAR` in it are plain characters. */
  readonly literal?: boolean | undefined
  /** If the path is a directory, look at this entry of it instead. */
  readonly orInside?: string | undefined
  /** The time of the last access matters. */
  readonly accessTime?: boolean | undefined
}

export interface PathQuestion extends PathOptions {
  readonly path: string
}

/** A path as one word that is not expanded, and that no program takes for an option. */
export const literalPath = (path: string): Script => sh`${path.startsWith('-') ? `./${path}` : path}`

/** For a path that seems absent: holds if it may only be hidden by a closed folder. It leaves the nearest one in `$folder`. */
export const mayBeHidden = (path: Script): Script => sh`{ folder=${path}
until [ -d "$folder" ]; do case $folder in ?*/*) folder=\${folder%/*};; /*) folder=/;; *) folder=.;; esac; done
[ ! -x "$folder" ]; }`

export const DENIED = sh`{ printf '%s: Permission denied\n' "$path" >&2; exit 1; }`

// `stat` also fails for a file that merely has no SELinux label, so only a missing line counts.
const READ_STATUSES = sh`count=$#; if [ $# != 0 ]; then all=$(exec $stat -- "$@"); set -f; IFS='
'; set -- $all; unset IFS; set +f; [ $# = $count ] || exit 1; fi`

// The dots keep a name's own trailing newlines. In `$access`, `i` marks a path that is relative or leads through a link.
const DEFINE_DESCRIBE = sh`describe() { real=$path link= target= folder= access= sum=
if [ -n "$status" ] && [ -h "$path" ]; then link=$status; target=$(readlink -- "$path" && echo .); target=\${target%??}
if [ "$1" ]; then real=$(${resolvedPath(sh`"$path"`)} && echo .) && real=\${real%??} || real=$path
status=; if [ -e "$real" ]; then ${readStatus(sh`"$real"`)}; fi; fi; fi; size=\${status%%/*}
if [ "$status" ]; then for can in r w x; do [ -$can "$real" ] && access=$access$can; done
elif ${mayBeHidden(sh`"$real"`)}; then ${DENIED}; fi
above=$path; while case $above in /*) [ ! -h "$above" ];; *) false;; esac; do above=\${above%/*}; done
access=$access\${above:+i}; }
regular() { [ "$status" ] && [ -f "$real" ] && [ ! -h "$real" ]; }
report() { printf '%s\0' "$path" "$real" "$status" "$link" "$target" "$folder" "$access" "$sum"; }`

// `read` takes a system call a byte, which up to this size still costs less than starting `cat`.
const READ_BY_SHELL = 1024

// `read` drops NUL bytes, which the length then gives away.
const DEFINE_CONTENT = sh`content() { if [ "$size" -le ${READ_BY_SHELL} ] && [ "$size" -gt 0 ]; then
text=; while IFS= read -r line; do text="$text$line
"; done <"$real" || exit; text=$text$line
[ "\${#text}" -ne "$size" ] || { printf +%s "$text"; return; }
fi; printf +; cat <"$real" || exit; }`

/** A command that prints its stdin's checksum first. macOS has only the second program. */
function checksumCommand(algorithm: Algorithm): Script {
  const other = algorithm === 'md5' ? ['md5', '-q'] : ['shasum', '-a', algorithm.slice(3)]
  return sh`if command -v ${`${algorithm}sum`} >/dev/null; then exec ${`${algorithm}sum`}; else exec ${other}; fi`
}

const atMost = (bytes: number | undefined) => bytes !== undefined && sh`&& [ "$size" -le ${bytes} ]`
const readsContent = ({ content }: PathQuestion) => content !== undefined && content !== false

/** Leaves the path in `$pathN`, and if something is there, a dot in `$thereN` and the path among the arguments. */
function locate({ path, literal, orInside }: PathQuestion, index: Script): Script {
  return lines([
    sh`path=${literal ? literalPath(path) : hostPath(path)} there${index}=`,
    orInside !== undefined && sh`if [ -d "$path" ]; then path=\${path%/}/${orInside}; fi`,
    sh`path${index}=$path; if [ -e "$path" ] || [ -h "$path" ]; then there${index}=.; set -- "$@" "$path"; fi`,
  ])
}

function answer(question: PathQuestion, index: Script, mostBytes: number | undefined): Script {
  const { follow, content, checksum } = question
  const sizes = checksum?.sizes && sh`&& [ "$size" -ge ${checksum.sizes[0]} ] ${atMost(checksum.sizes[1])}`
  const fits = typeof content === 'number' && sh`&& [ -r "$real" ] ${atMost(content)}`
  return lines([
    sh`path=$path${index} status=\${there${index}:+$1}; shift \${#there${index}}; describe ${follow === true && 'follow'}`,
    checksum &&
      sh`if regular && [ -r "$real" ] ${sizes} ${atMost(mostBytes)}; then sum=$(${checksumCommand(checksum.algorithm)} <"$real") || exit; fi`,
    sh`report`,
    readsContent(question) && sh`if regular ${fits} ${atMost(mostBytes)}; then content; fi`,
  ])
}

/**
 * Prints the umask and the marker. Then for each path: eight fields that end in NUL, `+` and the content if that was
 * read, and the marker. It ends at the first error. No file of more than `mostBytes` is read.
 */
export function pathScript(questions: readonly PathQuestion[], marker: string, mostBytes?: number): Script {
  const indexed = questions.map((question, index) => [question, new Script(String(index))] as const)
  return lines([
    DEFINE_STAT,
    DEFINE_DESCRIBE,
    questions.some(readsContent) && DEFINE_CONTENT,
    sh`marker=${marker}; set --`,
    ...indexed.map(([question, index]) => locate(question, index)),
    READ_STATUSES,
    sh`umask; printf $marker`,
    ...indexed.flatMap(([question, index]) => [answer(question, index, mostBytes), sh`printf $marker`]),
  ])
}
