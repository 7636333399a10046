import { basename } from 'node:path'
import type { Event } from '../../core/events.ts'
import type { PlanRow } from '../../core/stack-events.ts'
import type { Registry } from '../../modules/registry.ts'

type FinishedTask = Pick<Extract<Event, { type: 'task-finished' }>, 'task' | 'host'>

/** Gathers, from a plan's events, what its plays would change on hosts and what they could not find out. */
export function watchHosts() {
  const changed: FinishedTask[] = []
  const unknowable: FinishedTask[] = []
  /** The last task that ran anywhere but on the controller, of each module. */
  const lastOnHosts = new Map<string, number>()
  const onHosts = (finished: readonly FinishedTask[], registry: Registry) =>
    finished.filter(({ task }) => !registry.findModule(task.module)?.leavesHostAlone)
  return {
    see(event: Event) {
      if (event.type !== 'task-finished') return
      const { task, host, outcome, looped, result } = event
      if (host !== 'localhost') lastOnHosts.set(task.module, task.id)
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
    /** Says so if a task sends traffic to new instances while their plays are still to come. */
    earlyTraffic(registry: Registry): string | undefined {
      const about = (module: string) => registry.findModule(module)
      const launch = changed.find(({ task }) => about(task.module)?.launchesInstances)?.task.id ?? 0
      const mover = changed.find(({ task }) => task.id > launch && about(task.module)?.movesTraffic)?.task
      const isEarly = mover && [...lastOnHosts].some(([module, id]) => id > mover.id && !about(module)?.leavesHostAlone)
      return isEarly
        ? `the task at ${basename(mover.at.file)}:${mover.at.line} moves traffic before the plays have run`
        : undefined
    },
    caveats(registry: Registry): string[] {
      const { size } = new Set(onHosts(unknowable, registry).map(({ task }) => JSON.stringify(task.at)))
      const tasks = size === 1 ? '1 task' : `${size} tasks`
      const why = 'a plan runs no command, and cannot ask a host that is not running yet'
      return size > 0 ? [`The effect of ${tasks} can't be known in advance: ${why}.`] : []
    },
  }
}
