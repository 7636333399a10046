import { resolve } from 'node:path'
import { FILE_LIMIT_MIB, isFile, readBytes } from '../core/disk.ts'
import type { Position } from '../core/errors.ts'
import { decodeKeepingBytes } from '../python/surrogate-escape.ts'
import { isVaultFile } from '../vault/vault.ts'

const sources = new Map<string, string>()
const vaultFiles = new Set<string>()

/** Marks a file that was decrypted, or whose lines may hold a password that nothing masks. */
export function neverQuote(file: string): void {
  vaultFiles.add(resolve(file))
}

/** Lets errors quote text that is not on disk. */
export function rememberSource(file: string, text: string): void {
  if (!vaultFiles.has(resolve(file))) sources.set(file, text)
}

/** The line to quote under an error. Never a line of a vault. */
export function sourceLine({ file, line }: Position): string | undefined {
  if (vaultFiles.has(resolve(file)) || isVaultFile(file)) return undefined
  const lineOf = (text: string | undefined) => text?.split(/\r\n?|\n/, line)[line - 1]
  const remembered = lineOf(sources.get(file))
  // A stack file's plays are parsed with the rest of the file blanked.
  return remembered?.trim() ? remembered : lineOf(textOnDisk(file))
}

function textOnDisk(file: string): string | undefined {
  try {
    return isFile(file) ? decodeKeepingBytes(readBytes(file, FILE_LIMIT_MIB), file) : undefined
  } catch {
    return undefined
  }
}
