import { toText } from '../../../python/text.ts'
import type { Host } from '../../sdk/host.ts'
import type { Decision } from '../../sdk/host-module.ts'
import { anything, boolean, path } from '../../sdk/params.ts'
import { unchanged, withFields } from '../shared/decisions.ts'
import { ensureAttributes } from '../shared/file-attributes.ts'
import { contentDifference, LARGEST_DIFFERENCE, secretDifference } from '../shared/file-difference.ts'
import { type Mode, parseMode } from '../shared/file-mode.ts'
import { type FoundPath, observePath } from '../shared/observe-path.ts'
import type { PathOptions } from '../shared/path-script.ts'
import { type WriteOptions, writeFile, writeParams } from '../shared/write-file.ts'
import { LARGEST_IN_MEMORY, type Source } from './source.ts'

/** What `copy` and `template` share. */
export const transferParams = {
  dest: path().required(),
  ...writeParams,
  mode: anything()
    .map((value, name) => {
      if (toText(value) === 'preserve') return 'preserve' as const
      return value === '' ? undefined : parseMode(value, name)
    })
    .describe('Octal, as in `"0644"`; symbolic, as in `u=rw,go=r`; or `preserve` for that of the source.'),
  force: boolean().default(true).aliases('thirsty').describe('If false, a file that exists is left as it is.'),
  follow: boolean().default(false).describe('Write to what a link at `dest` leads to, instead of replacing the link.'),
}

export interface TransferOptions extends Omit<WriteOptions, 'mode'> {
  readonly mode?: Mode | 'preserve' | undefined
  readonly force: boolean
  readonly follow: boolean
}

// Up to this size, sending the old content back costs less than starting sha1sum.
const LARGEST_COMPARED_WHOLE = 8192

export type Extent = Pick<Source, 'size' | 'bytes'>

export const ANY_SMALL_SOURCE: Extent = { size: 0, bytes: Buffer.alloc(0) }

/**
 * Learns just enough of the destination to tell whether it holds the source's content.
 * The look is the same for all small sources, so it can be taken before a template is rendered.
 */
export function observeDestination(
  host: Host,
  dest: string,
  source: Extent,
  options: Pick<TransferOptions, 'follow' | 'force'>,
  look: PathOptions = {},
) {
  const { follow, force } = options
  if (!force) return observePath(host, dest, { ...look, follow })
  const isSmall = source.bytes !== undefined && source.size <= LARGEST_IN_MEMORY
  const content = host.diff ? LARGEST_DIFFERENCE : isSmall && LARGEST_COMPARED_WHOLE
  const sizes = isSmall
    ? ([LARGEST_COMPARED_WHOLE + 1, LARGEST_IN_MEMORY] as const)
    : ([source.size, source.size] as const)
  return observePath(host, dest, { ...look, follow, content, checksum: { algorithm: 'sha1', sizes } })
}

function holds({ content, checksum }: FoundPath, { bytes, sha1 }: Source): boolean {
  return content && bytes ? content.equals(bytes) : checksum !== undefined && checksum === sha1
}

export function decideTransfer(found: FoundPath, source: Source, given: TransferOptions): Decision {
  const dest = found.path
  if (found.status && !given.force) return unchanged({ dest })
  const options = { ...given, mode: given.mode === 'preserve' ? source.mode : given.mode }
  const checksum = source.sha1
  if (holds(found, source)) return withFields(ensureAttributes(found, options), { dest, path: dest, checksum })
  const before = found.status?.kind === 'file' ? found.content : Buffer.alloc(0)
  return {
    changes: [writeFile(found, source.content, options)],
    fields: { dest: found.realPath, checksum, md5sum: source.md5 },
    differences: [source.secret ? secretDifference(dest) : contentDifference(dest, before, source.bytes)],
  }
}
