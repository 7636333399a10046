import { createHash } from 'node:crypto'
import { createReadStream, readFileSync, statSync } from 'node:fs'
import { expandPath } from '../../../config/config-file.ts'
import type { Surroundings } from '../../../jinja/scope.ts'
import { isVaultFile } from '../../../vault/vault.ts'
import type { FoundPath } from '../shared/observe-path.ts'
import type { Content } from '../shared/write-file.ts'

/** Something to be copied, wherever it is now. */
export interface Source {
  readonly content: Content
  readonly size: number
  readonly sha1: string | undefined
  readonly md5: string | undefined
  /** The content, where it is at hand. */
  readonly bytes: Buffer | undefined
  /** For `mode: preserve`. */
  readonly mode: number | undefined
  /** It came out of a vault, so `--diff` must not show it. */
  readonly secret?: boolean
}

const digest = (algorithm: string, bytes: Buffer) => createHash(algorithm).update(bytes).digest('hex')

export function sourceOfBytes(bytes: Buffer, mode?: number): Source {
  return { content: bytes, bytes, size: bytes.length, sha1: digest('sha1', bytes), md5: digest('md5', bytes), mode }
}

/** A file on the host, observed with its sha1. */
export function sourceOnHost({ realPath, status, checksum, content }: FoundPath): Source {
  const [size, mode] = [status?.size ?? 0, status?.mode]
  return { content: { hostFile: realPath }, bytes: content, size, sha1: checksum, md5: undefined, mode }
}

/** A path on the controller that need not exist. A relative one counts from the playbook's folder. */
export const controllerPath = (path: string, { baseFolder }: Surroundings): string =>
  expandPath(path, baseFolder, process.env)

export const LARGEST_IN_MEMORY = 128 * 1024

export async function digestFile(path: string): Promise<Pick<Source, 'sha1' | 'md5'>> {
  const [sha1, md5] = [createHash('sha1'), createHash('md5')]
  for await (const chunk of createReadStream(path)) {
    sha1.update(chunk)
    md5.update(chunk)
  }
  return { sha1: sha1.digest('hex'), md5: md5.digest('hex') }
}

// A large file is summed once, however many hosts it goes to.
const digests = new Map<string, ReturnType<typeof digestFile>>()

/** A file on the controller. A large one is streamed, unless it is a vault. */
export async function sourceOfFile(path: string, surroundings: Surroundings, decrypt: boolean): Promise<Source> {
  const { size, mode: bits, ino, mtimeMs, ctimeMs } = statSync(path)
  const mode = bits & 0o7777
  if (decrypt && isVaultFile(path)) return { ...sourceOfBytes(surroundings.readFile(path), mode), secret: true }
  if (size <= LARGEST_IN_MEMORY) return sourceOfBytes(readFileSync(path), mode)
  const version = [path, ino, size, mtimeMs, ctimeMs].join('\0')
  const summing = digests.get(version) ?? digestFile(path)
  digests.set(version, summing)
  return { content: { size, open: () => createReadStream(path) }, bytes: undefined, size, mode, ...(await summing) }
}
