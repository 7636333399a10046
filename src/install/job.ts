import { basename } from 'node:path'
import { MusterError } from '../core/errors.ts'
import type { Emit } from '../core/events.ts'
import type { Raw } from '../core/value.ts'
import type { Galaxy } from './galaxy.ts'
import type { Requirement } from './requirements.ts'
import type { Shelf } from './shelf.ts'
import type { Web } from './web.ts'

/** What installing roles and installing collections both work with. */
export interface InstallJob {
  readonly shelf: Shelf
  readonly web: Web
  /** In the order in which they are asked. */
  servers(named?: string): Galaxy[]
  /** What is installed already is fetched again: only what was asked for, or its dependencies too. */
  readonly refetches: 'none' | 'asked' | 'all'
  readonly withDependencies: boolean
  readonly signal: AbortSignal
  readonly emit: Emit
  read(file: string): Raw
}

/** Says in an error what it is about, and where that was asked for. */
export async function about<T>({ name, at }: Pick<Requirement, 'name' | 'at'>, work: () => Promise<T>): Promise<T> {
  try {
    return await work()
  } catch (error) {
    if (!(error instanceof MusterError)) throw error
    const where = error.at && error.at !== at ? ` (${basename(error.at.file)}:${error.at.line})` : ''
    throw new MusterError(`cannot install ${name}: ${error.message}${where}`, { at, hint: error.hint, cause: error })
  }
}
