import type { UndefinedError } from '../../jinja/index.ts'
import type { Run } from '../run-state.ts'

/** Where a template read a name from some host's `hostvars`: which host lacks it, and the likely reason. */
export function whyHostLacks(run: Run, { marker, missing, hint }: UndefinedError): string | undefined {
  const { container } = marker.absence
  const host = container instanceof Map ? container.get('inventory_hostname') : undefined
  if (typeof host !== 'string') return undefined
  const { trouble, factsGathered } = run.hosts.of(host)
  const waiting = 'No task has run on it yet: under serial its batch may come later, or no play so far is for it.'
  const reason = trouble ? 'It dropped out of the run.' : !run.hosts.counters.has(host) && waiting
  const wayOut = run.registered.has(missing)
    ? `collect('${missing}') passes over hosts that lack it, and outcomes('${missing}') lists those that have it.`
    : missing.startsWith('ansible_') && !factsGathered && 'Its facts have not been gathered.'
  return [`${host} has no "${missing}".`, reason, wayOut || hint].filter(Boolean).join(' ')
}
