import type { Script } from '../../../../connection/script.ts'
import type { Fields } from '../../../../core/value.ts'

/** What the host sent back, for all collectors together. */
export interface Seen {
  /** A file's text, trimmed; `undefined` if it is missing, empty or unreadable. */
  file(path: string): string | undefined
  /** The paths of the files that were read. */
  readonly paths: readonly string[]
  exists(path: string): boolean
  /** What a probe printed. */
  output(probe: string): string
}

export interface Settings {
  readonly factPath: string
  readonly timeoutSeconds: number
}

/** One subset of facts. Files cost far less than probes, since one process reads those of all collectors. */
export interface Collector {
  /** The names that select it in `gather_subset`. */
  readonly subsets: readonly string[]
  /** It is part of `min`. */
  readonly minimal?: boolean
  /** Shell patterns of files to read. */
  readonly files?: readonly string[]
  /** Shell patterns of paths whose existence matters. */
  readonly marks?: readonly string[]
  readonly probes?: (settings: Settings) => Readonly<Record<string, Script>>
  /** The facts, without their `ansible_` prefix. */
  read(seen: Seen): Fields
}
