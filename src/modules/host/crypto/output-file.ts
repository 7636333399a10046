// The file that each of these modules makes.
import { posix } from 'node:path'
import { sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Difference } from '../../../core/events.ts'
import type { Fields } from '../../../core/value.ts'
import { keepSecret } from '../../../secrets/secrets.ts'
import type { Host } from '../../sdk/host.ts'
import { applyChange, type Decision } from '../../sdk/host-module.ts'
import { boolean, oneOf, path, refused } from '../../sdk/params.ts'
import { quietly } from '../shared/decisions.ts'
import { type Attributes, attributeParams, ensureAttributes } from '../shared/file-attributes.ts'
import { type FoundPath, observePath } from '../shared/observe-path.ts'
import { literalPath } from '../shared/path-script.ts'
import { withScratch } from '../shared/scratch.ts'
import { backupParam, type Content, ensureAbsent, type WriteOptions, writeFile } from '../shared/write-file.ts'

export const COLLECTIONS = ['community.crypto']

export const backendParam = refused(
  "The host's openssl program does the work.",
  'auto',
  'cryptography',
  'pyopenssl',
  'openssl',
)

export const fileParams = {
  path: path().required(),
  state: oneOf('present', 'absent').default('present'),
  ...attributeParams,
}

export const outputParams = {
  ...fileParams,
  force: boolean().default(false).describe('Make it again, even if it is as wanted.'),
  backup: backupParam,
  return_content: boolean().default(false).describe("Put the file's content in the result."),
  select_crypto_backend: backendParam,
}

/** A private file is looked at without its `content`, which so stays on the host. */
export async function observeOutput(host: Host, path: string, content: boolean): Promise<FoundPath> {
  const found = await observePath(host, path, { follow: true, content })
  if (!found.status || found.status.kind === 'file') return found
  const kind = found.status.kind === 'directory' ? 'is a directory' : 'is not a regular file'
  throw new MusterError(`${found.path} ${kind}`, { hint: 'Give the path of a file.' })
}

/** Brings the attributes of a file that stays in line. */
export const keep = (found: FoundPath, wanted: Attributes, fields: Fields = {}): Decision => ({
  ...quietly(ensureAttributes(found, wanted)),
  fields,
})

export function remove(found: FoundPath, { backup }: WriteOptions, fields: Fields = {}): Decision {
  const removal = { ...ensureAbsent({ ...found, content: undefined }), fields }
  if (!backup || !found.status) return removal
  const moveAside = sh`path=${literalPath(found.path)}; backup=$path.$$.$(date +%Y-%m-%d@%H:%M:%S)~
while [ -e "$backup" ]; do backup=$backup~; done; mv -- "$path" "$backup" && printf %s "$backup"`
  return { ...removal, changes: [async (host) => ({ backup_file: await host.output(moveAside) })] }
}

/** Writes the file, and gives `backup_file`. A link is replaced, so that the key which it leads to is not lost. */
export async function replace(host: Host, found: FoundPath, content: Content | string, options: WriteOptions) {
  const itself = found.link ? { ...found, realPath: found.path, status: found.link.status, missingFolders: [] } : found
  const bytes = typeof content === 'string' ? Buffer.from(content) : content
  const written = await applyChange(host, writeFile(itself, bytes, options))
  return { backup_file: written?.backup_file }
}

/** Fails now, and not after minutes spent on what cannot be saved. */
export function requireFolder({ missingFolders, link }: FoundPath): void {
  const folder = missingFolders.at(-1)
  if (folder === undefined || link) return
  throw new MusterError(`the directory ${folder} does not exist`, { hint: 'Make it in an earlier task.' })
}

/** Lends a path for a new secret, in a private folder beside its file, so that it touches no other disk. */
export function withDraft<T>(host: Host, found: FoundPath, options: WriteOptions, work: (draft: string) => Promise<T>) {
  requireFolder(found)
  const parent = options.unsafe_writes ? undefined : posix.dirname(found.path)
  return withScratch(host, (folder) => work(`${folder}/draft`), parent)
}

/** Gives a secret's file the `usual` mode, from which a symbolic mode of the task's starts too. */
export function privately(options: WriteOptions, { umask }: FoundPath, usual: number): WriteOptions & { mode: number } {
  const { mode = usual } = options
  return { ...options, mode: typeof mode === 'number' ? mode : mode({ mode: usual, directory: false, umask }) }
}

/** A private file's content for the result, which is masked wherever it would be printed. */
export function secretContent(content: Buffer | undefined, encoding: 'utf8' | 'base64'): string | null {
  const text = content?.toString(encoding)
  if (text) keepSecret(text)
  return text ?? null
}

export type Summary = Readonly<Record<string, string | number | undefined>>

/** Shows what a file says, since its own text tells a reader nothing, or is secret. */
export function summaryDifference({ path }: FoundPath, before: Summary | undefined, after: Summary): Difference {
  const text = (summary: Summary) =>
    Object.entries(summary)
      .map(([name, value]) => (value === undefined ? '' : `${name}: ${value}\n`))
      .join('')
  return { path, before: text(before ?? {}), after: text(after) }
}
