import { posix } from 'node:path'
import { TaskFailure } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import type { Algorithm } from '../shared/path-script.ts'
import { ALGORITHMS } from '../shared/path-script.ts'
import { download, type FetchOptions } from './http/fetch-url.ts'

export interface Checksum {
  readonly algorithm: Algorithm
  readonly value: string
}

/** The last part of an address's path. */
export const nameInUrl = (url: string): string => (URL.canParse(url) ? posix.basename(new URL(url).pathname) : '')

/** Reads a list as sha256sum writes it, or its BSD form, or a file that holds one sum alone. */
function sumIn(list: string, name: string): string | undefined {
  if (/^\s*\w+\s*$/.test(list)) return list.trim()
  for (const line of list.split(/\r?\n/)) {
    const groups = (/^\w+ \((?<file>.*)\) = (?<sum>\w+)$/.exec(line) ?? /^(?<sum>\w+) [ *]?(?<file>.*)$/.exec(line))
      ?.groups
    if (groups?.file?.replace(/^\.?\//, '') === name) return groups.sum
  }
  return undefined
}

/** Reads `ALGORITHM:SUM` or `ALGORITHM:URL`. */
export async function expectedChecksum(
  host: Host,
  given: string,
  url: string,
  options: FetchOptions,
): Promise<Checksum> {
  const [, name, rest = ''] = /^(\w+):(.*)$/s.exec(given) ?? []
  const algorithm = ALGORITHMS.find((each) => each === name?.toLowerCase())
  if (!algorithm) {
    throw new TaskFailure(`checksum must be ALGORITHM:SUM or ALGORITHM:URL, with one of ${ALGORITHMS.join(', ')}`)
  }
  const listed = /^(https?|ftp|file):\/\//.test(rest)
  const sum = listed ? sumIn((await download(host, rest, options)).toString(), nameInUrl(url)) : rest
  if (sum === undefined) throw new TaskFailure(`${rest} has no checksum for ${nameInUrl(url)}`)
  const value = sum.replace(/\W/g, '').toLowerCase()
  if (!/^[\da-f]+$/.test(value)) throw new TaskFailure(`the checksum ${sum} is not hexadecimal`)
  return { algorithm, value }
}
