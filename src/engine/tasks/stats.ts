import type { CustomStats } from '../../core/events.ts'
import { type Dict, Float, type Value } from '../../core/value.ts'
import { mergeRaw } from '../../inventory/merge.ts'

/** Values of different types do not add up, and the earlier one stays. */
function added(earlier: Value, more: Value): Value {
  if (earlier instanceof Map && more instanceof Map) return mergeRaw(earlier, more) as Dict
  if (Array.isArray(earlier) && Array.isArray(more)) return [...earlier, ...more]
  if (typeof earlier === 'string' && typeof more === 'string') return earlier + more
  if (earlier instanceof Float && more instanceof Float) return new Float(earlier.value + more.value)
  const isWhole = (value: Value) => typeof value === 'number' || typeof value === 'boolean'
  return isWhole(earlier) && isWhole(more) ? Number(earlier) + Number(more) : earlier
}

/** Takes in what `set_stats` returned for these hosts. */
export function storeStats(stats: CustomStats, result: Dict, hosts: readonly string[]): void {
  const given = result.get('ansible_stats')
  const data = given instanceof Map ? given.get('data') : undefined
  if (!(given instanceof Map) || !(data instanceof Map) || data.size === 0) return
  for (const host of hosts) {
    const perHost = given.get('per_host') === true
    const kept: Dict = perHost ? (stats.hosts.get(host) ?? new Map()) : stats.run
    if (perHost) stats.hosts.set(host, kept)
    for (const [name, value] of data) {
      const earlier = given.get('aggregate') === true ? kept.get(name) : undefined
      kept.set(name, earlier === undefined ? value : added(earlier, value))
    }
  }
}
