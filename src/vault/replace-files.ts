// Writing vault files in place, so that neither a failure nor a kill loses one.

import {
  closeSync,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { draftName, exists } from '../core/disk.ts'
import { MusterError, messageOf } from '../core/errors.ts'

export interface Replacement {
  readonly path: string
  readonly content: Buffer | string
  /** Only its owner may read it. Otherwise a file that is there keeps its mode. */
  readonly isPrivate?: boolean
  /** What the file holds now is plain text, which is overwritten once it has been replaced. */
  readonly wipesOld?: boolean
}

/** All are written aside first, and then take their places. A link is followed. */
export function replaceFiles(replacements: readonly Replacement[]): void {
  const drafts = replacements.map((each) => {
    const file = exists(each.path) ? realpathSync(each.path) : each.path
    return { ...each, file, draft: join(dirname(file), draftName()) }
  })
  let path = ''
  try {
    for (const each of drafts) {
      path = each.path
      writeDraft(each.draft, each)
    }
    for (const each of drafts) {
      path = each.path
      if (each.wipesOld) wiping(each.file, () => renameSync(each.draft, each.file))
      else renameSync(each.draft, each.file)
    }
  } catch (cause) {
    throw new MusterError(`cannot write ${path}: ${messageOf(cause).replace(/, \w+ '.*/s, '')}`, { cause })
  } finally {
    for (const { draft } of drafts) if (exists(draft)) rmSync(draft)
  }
}

function writeDraft(draft: string, { path, content, isPrivate }: Replacement): void {
  const old = statSync(path, { throwIfNoEntry: false })
  if (old && !old.isFile()) throw new Error('it is not a regular file')
  const descriptor = openSync(draft, 'wx', 0o600)
  try {
    if (old && process.geteuid?.() === 0) fchownSync(descriptor, old.uid, old.gid)
    if (old && !isPrivate) fchmodSync(descriptor, old.mode & 0o777)
    writeFileSync(descriptor, content)
    fsyncSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

/** Overwrites what a file held, once `unlink` has taken its last name away. One that cannot be written is only unlinked. */
export function wiping(file: string, unlink: () => void): void {
  let descriptor: number
  try {
    descriptor = openSync(file, 'r+')
  } catch {
    unlink()
    return
  }
  try {
    unlink()
    const { size, nlink } = fstatSync(descriptor)
    if (nlink === 0) writeFileSync(descriptor, Buffer.alloc(size))
    fsyncSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}
