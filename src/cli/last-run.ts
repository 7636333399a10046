import { existsSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { stateHome } from '../config/state-home.ts'
import { MusterError } from '../core/errors.ts'
import { shortHash } from '../core/short-hash.ts'
import type { RunResult } from '../engine/run.ts'
import { writePrivateFile } from '../secrets/private-file.ts'
import type { Prepared } from './prepare.ts'

const FORMAT = 1

/** A stack keeps its last run in its own folder. Other runs go by their playbooks and inventories. */
export function lastRunFile(
  { playbooks, inventorySources, sourceName }: Prepared,
  stackFolder: string | undefined,
): string {
  if (stackFolder !== undefined) return join(stackFolder, 'last-run.json')
  const identity = JSON.stringify([
    playbooks.map(({ file }) => resolve(file)),
    inventorySources,
    ...(sourceName ? [sourceName] : []),
  ])
  return join(stateHome(), 'runs', `${shortHash(identity, 24)}.json`)
}

/** The hosts that failed, were lost, or were stopped by another's failure. */
export function hostsToRetry(file: string): Set<string> {
  if (!existsSync(file)) return new Set()
  const { format, retry } = parsed(file)
  if (format === FORMAT && Array.isArray(retry)) return new Set(retry.map(String))
  throw new MusterError(`${file} is damaged, or is from a newer muster`, { hint: 'Run without --retry-failed.' })
}

function parsed(file: string): { format?: unknown; retry?: unknown } {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) ?? {}
  } catch {
    return {}
  }
}

export function saveLastRun(file: string, { failed, unreachable, stopped, counters }: RunResult): void {
  const retry = [...new Set([...failed, ...unreachable, ...stopped])]
  // Most runs have nothing to retry, and leave no trace.
  if (retry.length === 0 && !existsSync(file)) return
  writePrivateFile(file, JSON.stringify({ format: FORMAT, retry, recap: Object.fromEntries(counters) }))
}
