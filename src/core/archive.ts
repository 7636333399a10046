import type { Readable } from 'node:stream'
import { MusterError, messageOf } from './errors.ts'
import { firstFew } from './lists.ts'

/**
 * Unpacks a tar file, plain or gzipped, and writes nothing outside the folder. An entry that would lead out of it is left
 * out, and once the rest is written that is an error. Owners and set-id bits are not kept.
 */
export async function extractArchive(bytes: Readable, folder: string): Promise<void> {
  const { extract, ReadEntry } = await import('tar')
  const refused: string[] = []
  const unpack = extract({
    cwd: folder,
    preserveOwner: false,
    filter(_path, entry) {
      if (entry.mode !== undefined) entry.mode &= 0o777
      return true
    },
    onwarn: (_code, message, { entry }) =>
      refused.push(entry instanceof ReadEntry ? `${entry.path}: ${message}` : message),
  })
  await new Promise((resolve, reject) => {
    unpack.on('close', resolve).on('error', (cause) => reject(new MusterError(messageOf(cause), { cause })))
    bytes.on('error', reject).pipe(unpack)
  })
  if (refused.length > 0) throw new MusterError(`not all could be unpacked: ${firstFew(refused, 3)}`)
}
