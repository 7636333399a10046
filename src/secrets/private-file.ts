import { randomUUID } from 'node:crypto'
import { linkSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { codeOf } from '../core/errors.ts'

interface Options {
  /** The first writer wins, and its text is on the disk before anyone can read it. */
  readonly unlessItExists?: boolean
  /** Where the draft may lie for a moment. It must be on the file's own file system. */
  readonly draftFolder?: string
}

/** Writes a file that only this user can read. Others see all of it or none. */
export function writePrivateFile(file: string, text: string, options: Options = {}): void {
  const { unlessItExists = false, draftFolder = dirname(file) } = options
  const draft = join(draftFolder, `.${randomUUID()}`)
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  try {
    writeFileSync(draft, text, { mode: 0o600, flag: 'wx', flush: unlessItExists })
    if (unlessItExists) linkSync(draft, file)
    else renameSync(draft, file)
  } catch (error) {
    if (!unlessItExists || codeOf(error) !== 'EEXIST') throw error
  } finally {
    rmSync(draft, { force: true })
  }
}
