import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { isFile, isFolder, readBytes } from '../core/disk.ts'
import { MusterError, messageOf, type Problem } from '../core/errors.ts'

/** Helpers, types, tests, and what editors leave behind. */
const NO_PLUGIN = /^[._#]|\.(d|test|spec)\.ts$/

export function pluginFilesIn(folder: string): string[] {
  if (!isFolder(folder)) return []
  try {
    const names = readdirSync(folder).filter((name) => !NO_PLUGIN.test(name))
    return names
      .sort()
      .map((name) => join(folder, name))
      .filter(isFile)
  } catch (cause) {
    throw new MusterError(`${folder} cannot be read: ${messageOf(cause)}`, { cause })
  }
}

/** Roles often carry copies of one file, which is no matter. */
export function shadowing(what: string, used: string, at: NonNullable<Problem['at']>): Problem[] {
  if (readBytes(used).equals(readBytes(at.file))) return []
  const hint = 'A name means one thing in a whole run. Give this one another.'
  return [{ severity: 'warning', message: `${what} is taken from ${used}, and not from this file`, at, hint }]
}
