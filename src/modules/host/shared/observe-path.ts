import { randomBytes } from 'node:crypto'
import type { Shell } from '../../../connection/connection.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { textFromBytes } from '../../../python/surrogate-escape.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { type LookKind, MOST_BYTES_AHEAD } from '../../sdk/looks.ts'
import { type FileStatus, parseStatus } from './file-status.ts'
import { mustWaitItsTurn, namesAlong } from './path-names.ts'
import { type PathOptions, type PathQuestion, pathScript } from './path-script.ts'

export interface FoundPath {
  /** As the task gave it, with `~` and `$VAR` expanded. */
  readonly path: string
  /** The path that `status` describes and that a write replaces: `path`, unless a link was followed. */
  readonly realPath: string
  /** `undefined` if nothing is there. */
  readonly status: FileStatus | undefined
  /** Set if `path` itself is a symbolic link. */
  readonly link: { readonly target: string; readonly status: FileStatus } | undefined
  /** `path` is relative, or it or a folder above it is a symbolic link. */
  readonly indirect: boolean
  readonly content: Buffer | undefined
  readonly checksum: string | undefined
  /** The folders above an absent path that are absent too, outermost first. */
  readonly missingFolders: readonly string[]
  readonly access: { readonly read: boolean; readonly write: boolean; readonly execute: boolean }
  readonly umask: number
}

const FIELDS = 8

function foldersBetween(existing: string, path: string): string[] {
  const ends = [...path.matchAll(/(?<=[^/])\/+(?=[^/])/g)].map(({ index }) => index)
  const known = path.startsWith(existing) && (existing !== '.' || path.startsWith('./')) ? existing.length : 0
  return ends.filter((end) => end > known).map((end) => path.slice(0, end))
}

const incomplete = (path: string) => new TaskFailure(`the host gave an incomplete answer about ${path}`)

function parse(output: Buffer, given: string, umask: number): FoundPath {
  const fields: string[] = []
  let at = 0
  while (fields.length < FIELDS) {
    const end = output.indexOf(0, at)
    if (end < 0) throw incomplete(given)
    fields.push(output.toString('utf8', at, end))
    at = end + 1
  }
  const [path = '', realPath = '', status, link, target = '', folder = '', access = '', sum] = fields
  return {
    path: given.startsWith('-') ? path.slice('./'.length) : path,
    realPath: given.startsWith('-') && realPath === path ? path.slice('./'.length) : realPath,
    status: status ? parseStatus(status) : undefined,
    link: link ? { target, status: parseStatus(link) } : undefined,
    indirect: access.includes('i'),
    content: at < output.length ? output.subarray(at + 1) : undefined,
    checksum: sum ? sum.split(' ')[0] : undefined,
    missingFolders: status ? [] : foldersBetween(folder, realPath),
    access: { read: access.includes('r'), write: access.includes('w'), execute: access.includes('x') },
    umask,
  }
}

/** `answers` stop short at the first path that the script failed on. */
async function ask(shell: Shell, questions: readonly PathQuestion[], mostBytes?: number) {
  const marker = randomBytes(12).toString('hex')
  const completed = await shell.run(pathScript(questions, marker, mostBytes), { readsFile: true })
  const parts: Buffer[] = []
  const { stdout } = completed
  for (let at = 0, end = stdout.indexOf(marker); end >= 0; at = end + marker.length, end = stdout.indexOf(marker, at)) {
    parts.push(stdout.subarray(at, end))
  }
  const umask = Number.parseInt(parts.shift()?.toString() ?? '', 8)
  return { completed, answers: parts.map((part, index) => parse(part, questions[index]?.path ?? '', umask)) }
}

/** Whether more was asked for than a look ahead reads. */
function isCutShort({ content, checksum }: PathQuestion, { status }: FoundPath): boolean {
  if (status?.kind !== 'file' || status.size <= MOST_BYTES_AHEAD) return false
  const [least, most] = checksum?.sizes ?? [0, Number.POSITIVE_INFINITY]
  const isSummed = checksum !== undefined && status.size >= least && status.size <= most
  return isSummed || content === true || (typeof content === 'number' && status.size <= content)
}

const pathLook: LookKind<PathQuestion, FoundPath> = {
  keyOf: ({ path, follow, content, checksum, literal, orInside, accessTime }) =>
    mustWaitItsTurn(path)
      ? undefined
      : JSON.stringify([path, !follow, content ?? false, checksum, literal, orInside, accessTime]),

  async take(shell, question) {
    const { completed, answers } = await ask(shell, [question])
    if (completed.status !== 0) throw failureOf({ ...completed, stdout: Buffer.alloc(0) })
    if (!answers[0]) throw incomplete(question.path)
    return answers[0]
  },

  async takeAhead(shell, questions) {
    const { answers } = await ask(shell, questions, MOST_BYTES_AHEAD)
    return questions.map((question, index) => {
      const found = answers[index]
      return found && !isCutShort(question, found) ? found : undefined
    })
  },

  namesOf: namesAlong,
  showsAccessTime: ({ accessTime }) => accessTime === true,
}

/**
 * A path's state, and its content or checksum, in one round trip that usually starts one program.
 * Several of these in a `Promise.all` share the round trip.
 */
export const observePath = (host: Host, path: string, options: PathOptions = {}): Promise<FoundPath> =>
  host.look(pathLook, { ...options, path })

/** Only for showing in a result: hosts in FIPS mode have no MD5. */
export async function md5Of(host: Host, path: string, options: PathOptions): Promise<string | undefined> {
  const { answers } = await ask(host, [{ ...options, path, checksum: { algorithm: 'md5' } }])
  return answers[0]?.checksum
}

/** For editing: follows links and reads the whole file. */
export const observeFile = (host: Host, path: string, options: PathOptions = {}): Promise<FoundPath> =>
  observePath(host, path, { ...options, follow: true, content: true })

/** What was read, as text that keeps every byte; empty if there is no file. */
export const textOf = ({ content }: FoundPath): string => (content ? textFromBytes(content) : '')
