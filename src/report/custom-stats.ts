import type { CustomStats } from '../core/events.ts'
import type { Dict } from '../core/value.ts'
import { inert } from './inert.ts'
import { maskHost, safeHost, scrubResult } from './scrub.ts'
import { banner, sortedJson } from './task-lines.ts'

export const statsData = ({ run, hosts }: CustomStats) => ({
  run: scrubResult(run),
  hosts: new Map([...hosts].map(([host, stats]) => [maskHost(host), scrubResult(stats)])),
})

/** Spaced as Ansible spaces them, since scripts search for these lines. */
export function renderStats({ run, hosts }: CustomStats): string {
  const line = (name: string, stats: Dict) =>
    `\t${name}: ${inert(sortedJson(scrubResult(stats), 1).replaceAll('\n', ''))}`
  const ofHosts = [...hosts].sort(([a], [b]) => (a < b ? -1 : 1)).map(([host, stats]) => line(safeHost(host), stats))
  return [banner('CUSTOM STATS:'), ...ofHosts, ...(run.size > 0 ? ['', line('RUN', run)] : []), ''].join('\n')
}
