import { TaskFailure } from '../../../core/errors.ts'
import type { Fields } from '../../../core/value.ts'
import type { Host } from '../../sdk/host.ts'
import type { Decision } from '../../sdk/host-module.ts'
import { path, refused } from '../../sdk/params.ts'
import { quietly, withFields } from '../shared/decisions.ts'
import { ensureAttributes, settingsFor, wantsAttributes } from '../shared/file-attributes.ts'
import { type FoundPath, observeFile } from '../shared/observe-path.ts'
import { writesTo } from '../shared/path-names.ts'
import { ensureContent, type WriteOptions, writeParams } from '../shared/write-file.ts'

/** What the modules that edit a file in place share. */
export const editParams = {
  path: path().required().aliases('dest', 'destfile', 'name'),
  ...writeParams,
  encoding: refused('Bytes that are not UTF-8 are kept as they are, so most files need no encoding.', 'utf-8', 'utf8'),
}

/** What such a module reads and writes. */
export const editsItsPath = {
  reads: (host: Host, { path }: { readonly path: string }) => observeFile(host, path),
  writes: (options: WriteOptions, found: FoundPath) => writesTo(found, options),
}

export function refuseDirectory({ path, status }: FoundPath): void {
  if (status?.kind === 'directory') throw new TaskFailure(`Path ${path} is a directory !`, { rc: 256 })
}

export const missingFile = (message: string): TaskFailure =>
  new TaskFailure(message, { rc: 257 }, { hint: 'To have it made, add create: true.' })

/** The new text and what to say of it, or `undefined` if the text stays. */
export type Edit = { readonly text: string; readonly message: string } | undefined

export function applyEdit(found: FoundPath, edit: Edit, options: WriteOptions, fields: Fields = {}): Decision {
  const decision = edit
    ? ensureContent(found, edit.text, { ...options, folders: {} })
    : ensureAttributes(found, options)
  const adjusted = found.status ? settingsFor(options, found.status, found.umask) : edit && wantsAttributes(options)
  const msg = [edit?.message, adjusted && 'ownership, perms or SE linux context changed'].filter(Boolean).join(' and ')
  return withFields(quietly(decision, options.backupKey ?? 'backup_file'), { msg, ...fields })
}

/** Puts lines in at an index, first ending the line before them if it has no newline. */
export function insertLines(lines: readonly string[], at: number, added: readonly string[]): string[] {
  const before = lines.slice(0, at)
  const unended = before.length > 0 && !/[\r\n]$/.test(before.at(-1) ?? '')
  return [...before, ...(unended ? ['\n'] : []), ...added, ...lines.slice(at)]
}
