import { posix } from 'node:path'
import type { Readable } from 'node:stream'
import type { Completed } from '../../../connection/connection.ts'
import { lines, printBytes, type Script, sh } from '../../../connection/script.ts'
import { draftName } from '../../../core/disk.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { bytesFromText } from '../../../python/surrogate-escape.ts'
import { splitWords } from '../../../words/shell-words.ts'
import { failureOf } from '../../sdk/host.ts'
import type { Change, Decision } from '../../sdk/host-module.ts'
import { boolean, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { cheaply } from './decisions.ts'
import {
  type Attributes,
  attributeParams,
  birthWith,
  ensureAttributes,
  setAttributes,
  settingsFor,
  settingsForNew,
} from './file-attributes.ts'
import { attributeDifference, contentDifference } from './file-difference.ts'
import { DEFINE_STAT, type FileStatus, octal, parseStatus, readStatus, stateOf, statusFields } from './file-status.ts'
import type { FoundPath } from './observe-path.ts'
import { literalPath } from './path-script.ts'

export const backupParam = boolean().default(false).describe('Keep the old file beside the new one, with a timestamp.')

/** The parameters of a module that writes a file. */
export const writeParams = {
  ...attributeParams,
  backup: backupParam,
  validate: text()
    .map((command, name) => {
      if (command === '' || command.includes('%s')) return command || undefined
      throw new ParameterError(name, `validate must contain %s: ${command}`, '%s stands for the file to be checked.')
    })
    .describe('A command that must accept the new file, given as `%s`, before it replaces the old one.'),
}

/** A module's arguments fit this if it spreads `writeParams`. */
export interface WriteOptions extends Attributes {
  readonly backup?: boolean | undefined
  /** The result key for the backup's path: `backup_file` by default. */
  readonly backupKey?: string
  readonly validate?: string | undefined
  readonly unsafe_writes?: boolean | undefined
  /** Make the folders above the file, and give them these attributes. Otherwise a missing one is a failure. */
  readonly folders?: Attributes | undefined
}

/** Bytes in memory, a stream from the controller, or a file that is already on the host. */
export type Content = Buffer | { readonly size: number; open(): Readable } | { readonly hostFile: string }

/** What to give a script as its input. A stream is opened only now, and can be read once. */
export function streamOf(content: Content): Buffer | Readable | undefined {
  return Buffer.isBuffer(content) ? content : 'open' in content ? content.open() : undefined
}

const NEW = sh`"$new"`
const REJECTED = 97

/** Up to this size, content travels within the script, which saves a pipe and `cat`. */
const LARGEST_IN_SCRIPT = 16 * 1024

const isInScript = (content: Content): content is Buffer =>
  Buffer.isBuffer(content) && content.length <= LARGEST_IN_SCRIPT

function receive(content: Content): Script {
  if (isInScript(content)) return sh`${printBytes(content)} >"$new" || exit`
  if ('hostFile' in content) return sh`cat <${literalPath(content.hostFile)} >"$new" || exit`
  return sh`cat >"$new" || exit`
}

/** GNU cp also carries over ACLs, extended attributes and the SELinux context. */
function inherit(old: FileStatus, keepMode: boolean): Script {
  const dropped = keepMode ? 'timestamps,links' : 'timestamps,links,mode'
  return sh`cp --attributes-only --preserve=all --no-preserve=${dropped} -- "$path" "$new" 2>/dev/null || {
chown -- ${`${old.uid}:${old.gid}`} "$new" 2>/dev/null; ${keepMode && sh`chmod -- ${octal(old.mode)} "$new" || exit;`} }`
}

function validation(command: string): Script {
  const words = splitWords(command).map((word) => {
    const pieces = word.split(/(%[s%])/).map((piece) => (piece === '%s' ? NEW : sh`${piece === '%%' ? '%' : piece}`))
    return pieces.reduce((joined, piece) => sh`${joined}${piece}`)
  })
  return sh`said=$( (exec ${words}) </dev/null; echo ".$?")
[ "\${said##*.}" = 0 ] || { printf '%s\0%s' "\${said##*.}" "\${said%.*}"; exit ${REJECTED}; }`
}

/** Makes the folders that are missing above a path. */
export function makeFolders(folders: readonly string[], wanted: Attributes, umask: number): Script {
  const paths = folders.map(literalPath)
  if (paths.length === 0) return sh`:`
  // uutils' mkdir does not say which folder it could not make. Catching its words takes a subshell, so only a second try does.
  const make = sh`mkdir -p -- ${paths} 2>/dev/null || said=$(mkdir -p -- ${paths} 2>&1) || {
  case $said in */*) printf '%s\\n' "$said";; *) printf '%s: %s\\n' "$said" ${paths.at(-1)};; esac >&2; exit 1; }`
  return lines([make, setAttributes(paths, settingsForNew(wanted, 'directory', umask))])
}

/** Copies `$path` aside, and leaves the copy's name in `$backup`. */
const BACK_UP = sh`backup=$path.$$.$(date +%Y-%m-%d@%H:%M:%S)~
while [ -e "$backup" ]; do backup=$path.$((\${taken:=$$} + 1)).\${backup##*.} taken=$((taken + 1)); done
cp -p -- "$path" "$backup" || { rm -f -- "$backup"; exit 1; }`

function writeScript(found: FoundPath, content: Content, options: WriteOptions): Script {
  const { realPath, umask } = found
  const old = found.status?.kind === 'file' ? found.status : undefined
  const settings = old ? (settingsFor(options, old, umask) ?? {}) : settingsForNew(options, 'file', umask)
  const birth = old || options.validate ? undefined : birthWith(settings, 'file')
  // Beside the file, so that the move is atomic. Some validators go by the extension.
  const name = `${draftName()}${options.validate ? posix.extname(realPath) : ''}`
  const size = Buffer.isBuffer(content) ? content.length : 'size' in content && content.size
  return lines([
    options.folders && makeFolders(found.missingFolders, options.folders, umask),
    sh`path=${literalPath(realPath)} new=${literalPath(realPath.replace(/[^/]*$/, name))} backup=`,
    // `mv` would put the draft inside it.
    sh`[ ! -d "$path" ] || { echo 'it leads to a directory' >&2; exit 1; }`,
    options.unsafe_writes && sh`[ -w "\${new%/*}/" ] || new=\${TMPDIR:-/tmp}/${name}`,
    sh`trap '[ ! -e "$new" ] || rm -f -- "$new"' EXIT; trap 'exit 1' HUP INT PIPE TERM; set -C`,
    birth?.umask ?? ((old || settings.mode !== undefined) && sh`umask 077`),
    receive(content),
    old && inherit(old, settings.mode === undefined),
    setAttributes(NEW, birth?.rest ?? settings),
    options.validate !== undefined && validation(options.validate),
    DEFINE_STAT,
    readStatus(NEW),
    birth?.confirm(NEW),
    // To `cat`, a dropped connection looks like the end of the file.
    size !== false &&
      sh`[ "\${status%%/*}" -eq ${size} ] || { echo 'the new content did not arrive whole' >&2; exit 1; }`,
    old && options.backup && BACK_UP,
    sh`mv -f -- "$new" "$path" || ${options.unsafe_writes ? sh`cat <"$new" >|"$path" ||` : undefined} exit`,
    !old &&
      sh`if [ -e /sys/fs/selinux/enforce ]; then restorecon -F -- "$path" 2>/dev/null
${setAttributes(sh`"$path"`, { ...settings, mode: undefined, owner: undefined, group: undefined })}
${readStatus(sh`"$path"`)}; fi`,
    sh`printf '%s\0%s' "$status" "$backup"`,
  ])
}

function rejection(completed: Completed): TaskFailure {
  const [status, stdout = ''] = completed.stdout.toString().split('\0')
  const stderr = completed.stderr.toString()
  const hint = `The file was left as it was. The validate command said: ${stderr.trim() || stdout.trim() || 'nothing'}`
  return new TaskFailure('failed to validate', { exit_status: Number(status), stdout, stderr }, { hint })
}

/**
 * Replaces a file in one round trip, keeping its owner, mode and SELinux context unless others are wanted.
 * Whatever goes wrong, the old file stays whole. Adds `statusFields` and the backup's path to the result.
 */
export function writeFile(found: FoundPath, content: Content, options: WriteOptions = {}): Change {
  const folder = found.missingFolders.at(-1)
  if (found.status?.kind === 'directory') throw new TaskFailure(`Path ${found.path} is a directory !`, { rc: 256 })
  if (found.status && !['file', 'link'].includes(found.status.kind)) {
    throw new TaskFailure(`${found.path} is not a regular file, so it was not replaced`)
  }
  return async (host) => {
    // Not before now: in check mode, an earlier task may be the one that makes the folder.
    if (folder && !options.folders) throw new TaskFailure(`Destination directory ${folder} does not exist`)
    const stdin = isInScript(content) ? undefined : streamOf(content)
    const foreign = options.validate !== undefined
    const completed = await host.run(writeScript(found, content, options), { stdin, foreign })
    if (completed.status === REJECTED) throw rejection(completed)
    if (completed.status !== 0) {
      throw failureOf(completed, `could not write ${found.path}: ${completed.stderr.toString().trim()}`)
    }
    const [status = '', backup] = completed.stdout.toString().split('\0')
    return { ...statusFields(parseStatus(status)), ...(backup && { [options.backupKey ?? 'backup_file']: backup }) }
  }
}

/** Gives a file that was read by `observeFile` this content and these attributes, if it lacks them. */
export function ensureContent(found: FoundPath, wanted: string | Buffer, options: WriteOptions = {}): Decision {
  const content = typeof wanted === 'string' ? bytesFromText(wanted) : wanted
  if (found.content?.equals(content)) return ensureAttributes(found, options)
  const before = found.status ? found.content : Buffer.alloc(0)
  return {
    changes: [writeFile(found, content, options)],
    fields: statusFields(found.status),
    differences: [contentDifference(found.path, before, content)],
  }
}

/** Removes whatever is at the path, a whole tree included. Of a link, only the link. */
export function ensureAbsent({ path, link, status, content }: FoundPath): Decision {
  const present = link?.status ?? status
  if (!present) return { changes: [] }
  const difference = content
    ? contentDifference(path, content, Buffer.alloc(0))
    : attributeDifference(path, { state: [stateOf(present), 'absent'] })
  return { changes: [cheaply(sh`exec rm -rf -- ${literalPath(path)}`)], differences: [difference] }
}
