import type { Event } from '../core/events.ts'
import type { PlanRow } from '../core/stack-events.ts'
import { awsModules } from '../modules/aws/index.ts'
import { findModule } from '../modules/registry.ts'

/** Gathers, from a plan's events, what its plays would change on hosts and what they could not find out. */
export function watchHosts() {
  const changes = new Map<string, string[]>()
  const unknowable = new Set<string>()
  return {
    see(event: Event) {
      if (event.type !== 'task-finished') return
      const { task, host, outcome, looped, result } = event
      const module = findModule(task.module)
      const leavesHostAlone =
        module && (awsModules.includes(module) || /^(add_host|group_by|wait_for.*)$/.test(module.name))
      if (leavesHostAlone) return
      if (outcome === 'changed') changes.set(host, [...(changes.get(host) ?? []), task.name])
      if (outcome === 'skipped' && !looped && !result.has('false_condition')) unknowable.add(JSON.stringify(task.at))
    },
    rows: (): PlanRow[] =>
      [...changes].map(([name, details]) => ({ action: 'change', kind: 'host', name, id: null, region: '', details })),
    caveats(): string[] {
      const tasks = unknowable.size === 1 ? '1 task' : `${unknowable.size} tasks`
      const why = 'a plan runs no command, and cannot ask a host that is not running yet'
      return unknowable.size > 0 ? [`The effect of ${tasks} can't be known in advance: ${why}.`] : []
    },
  }
}
