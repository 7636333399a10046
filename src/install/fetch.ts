// Bringing a role or a collection into a folder, from git or from an archive.
import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import {
  createReadStream,
  createWriteStream,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
} from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { extractArchive } from '../core/archive.ts'
import { exists, isFile, readBytes } from '../core/disk.ts'
import { codeOf, MusterError, messageOf } from '../core/errors.ts'
import type { Web } from './web.ts'

export async function cloneInto(
  folder: string,
  url: string,
  version: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  if (version?.startsWith('-')) throw new MusterError(`"${version}" cannot be a version`)
  // The environment may point at the repository of whoever runs muster, as it does in a hook.
  const { GIT_DIR: _dir, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, ...env } = process.env
  const git = (...args: string[]) =>
    promisify(execFile)('git', ['-c', 'protocol.ext.allow=never', ...args], { env, signal }).catch((error) => {
      signal.throwIfAborted()
      if (codeOf(error) === 'ENOENT') throw new MusterError('git is not installed')
      throw new MusterError(
        `git ${String(error.stderr)
          .trim()
          .split('\n')
          .slice(-5)
          .join(' ')
          .replace(/^fatal: /, 'says: ')}`,
      )
    })
  await git('clone', '--quiet', '--', url, folder)
  if (version && version !== 'HEAD') {
    await git('-C', folder, 'checkout', '--quiet', version, '--').catch((error) => {
      throw error instanceof MusterError ? new MusterError(`${url} has no branch, tag or commit "${version}"`) : error
    })
  }
  rmSync(join(folder, '.git'), { recursive: true })
}

interface Archive {
  /** A URL or a path. */
  readonly source: string
  readonly sha256?: string | undefined
  readonly headers?: Record<string, string> | undefined
}

export async function unpackInto(folder: string, { source, sha256, headers }: Archive, web: Web): Promise<void> {
  const isRemote = /^https?:/.test(source)
  const file = isRemote ? `${folder}.archive` : source.startsWith('file:') ? fileURLToPath(source) : source
  if (isRemote) await web.get(source, headers, (body) => pipeline(body, createWriteStream(file)))
  if (!isFile(file)) throw new MusterError(`there is no file ${file}`)
  if (sha256 && createHash('sha256').update(readBytes(file)).digest('hex') !== sha256) {
    throw new MusterError(`${source} does not have the checksum that Galaxy gave for it`)
  }
  mkdirSync(folder)
  await extractArchive(createReadStream(file), folder).catch((cause) => {
    throw new MusterError(`${source} is no sound tar or tar.gz file: ${messageOf(cause)}`, { cause })
  })
}

/** A play that copies a role's files would follow such a link, and send this machine's own files to its hosts. */
export function refuseLinksOut(folder: string, root = realpathSync(folder)): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(realpathSync(folder), entry.name)
    if (entry.isDirectory()) refuseLinksOut(path, root)
    if (!entry.isSymbolicLink()) continue
    const target = exists(path) ? realpathSync.native(path) : resolve(dirname(path), readlinkSync(path))
    if (/^\.\.(\/|$)/.test(relative(root, target))) {
      throw new MusterError(`its link ${relative(root, path)} leads out of it, to ${readlinkSync(path)}`)
    }
  }
}
