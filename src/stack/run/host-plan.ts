import type { Event } from '../../core/events.ts'
import type { PlanRow } from '../../core/stack-events.ts'
import type { Registry } from '../../modules/registry.ts'

type FinishedTask = Pick<Extract<Event, { type: 'task-finished' }>, 'task' | 'host'>

/** Gathers, from a plan's events, what its plays would change on hosts and what they could not find out. */
export function watchHosts() {
  const changed: FinishedTask[] = []
  const unknowable: FinishedTask[] = []
  const onHosts = (finished: readonly FinishedTask[], registry: Registry) =>
    finished.filter(({ task }) => !registry.findModule(task.module)?.leavesHostAlone)
  return {
    see(event: Event) {
      if (event.type !== 'task-finished') return
      const { task, host, outcome, looped, result } = event
      if (outcome === 'changed') changed.push({ task, host })
      if (outcome === 'skipped' && !looped && !result.has('false_condition')) unknowable.push({ task, host })
    },
    rows(registry: Registry): PlanRow[] {
      const byHost = new Map<string, string[]>()
      for (const { task, host } of onHosts(changed, registry))
        byHost.set(host, [...(byHost.get(host) ?? []), task.name])
      return [...byHost].map(([name, details]) => ({
        action: 'change',
        kind: 'host',
        name,
        id: null,
        region: '',
        details,
      }))
    },
    caveats(registry: Registry): string[] {
      const { size } = new Set(onHosts(unknowable, registry).map(({ task }) => JSON.stringify(task.at)))
      const tasks = size === 1 ? '1 task' : `${size} tasks`
      const why = 'a plan runs no command, and cannot ask a host that is not running yet'
      return size > 0 ? [`The effect of ${tasks} can't be known in advance: ${why}.`] : []
    },
  }
}
