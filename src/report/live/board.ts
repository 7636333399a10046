import type { Event, Outcome, TaskHeading } from '../../core/events.ts'

type InstanceEvent = Extract<Event, { type: 'instance' }>

export interface InstanceRow extends Omit<InstanceEvent, 'type'> {
  readonly since: number
  /** When it came to rest, which stops its clock. */
  readonly until: number | undefined
}

export interface TaskRow {
  readonly task: TaskHeading
  readonly since: number
  readonly total: number
  /** The hosts that have not finished, each with what it last said that it waits for. */
  readonly busy: Map<string, string | undefined>
  /** What the commands of those hosts have printed last. */
  readonly printed: Map<string, string>
  readonly outcomes: Map<Outcome, number>
}

/** What is going on right now. */
export interface Board {
  readonly instances: Map<string, InstanceRow>
  /** More than one only under the free strategy. */
  readonly tasks: Map<number, TaskRow>
  /** The batch that is under way. */
  roll?: Extract<Event, { type: 'roll' }> | undefined
}

export const emptyBoard = (): Board => ({ instances: new Map(), tasks: new Map() })

const AT_REST = new Set<InstanceRow['state']>(['ready', 'stopped', 'terminated'])

/** Gives the task that the event brought to its end, if any. */
export function update(board: Board, event: Event, now: number): TaskRow | undefined {
  const { instances, tasks } = board
  if (event.type === 'roll') {
    board.roll = event.state === 'started' ? event : undefined
  } else if (event.type === 'instance') {
    const earlier = instances.get(event.id)
    const until = AT_REST.has(event.state) ? now : undefined
    instances.set(event.id, {
      ...event,
      address: event.address ?? earlier?.address,
      since: earlier?.since ?? now,
      until,
    })
  } else if (event.type === 'task-started') {
    // Includes and `meta` end without a result for every host.
    for (const [id, { task }] of tasks) if (/^(meta|include_(tasks|role))$/.test(task.module)) tasks.delete(id)
    const busy = new Map(event.hosts.map((host) => [host, undefined]))
    tasks.set(event.task.id, {
      task: event.task,
      since: now,
      total: busy.size,
      busy,
      printed: new Map(),
      outcomes: new Map(),
    })
  } else if (event.type === 'task-waiting') {
    tasks.get(event.task.id)?.busy.set(event.host, event.message)
  } else if (event.type === 'task-output') {
    if (event.text.trim()) tasks.get(event.task.id)?.printed.set(event.host, event.text)
  } else if (event.type === 'item-finished') {
    tasks.get(event.task.id)?.printed.delete(event.host)
  } else if (event.type === 'task-retrying') {
    tasks.get(event.task.id)?.busy.set(event.host, `retrying, ${event.retriesLeft} left`)
  } else if (event.type === 'task-finished') {
    const row = tasks.get(event.task.id)
    row?.busy.delete(event.host)
    row?.printed.delete(event.host)
    row?.outcomes.set(event.outcome, (row.outcomes.get(event.outcome) ?? 0) + 1)
    if (row?.busy.size === 0 && tasks.delete(event.task.id)) return row
  } else if (event.type === 'recap') {
    tasks.clear()
    instances.clear()
  }
  return undefined
}
