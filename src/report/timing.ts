import type { Emit, Timing } from '../core/events.ts'
import { duration } from './duration.ts'
import { safe } from './scrub.ts'
import type { Style } from './style.ts'

const LONGEST_SHOWN = 3

/** Charges the time from each task's start to the next one's to that task. */
export function stopwatch(now = () => performance.now()): { emit: Emit; read(): Timing } {
  const spent = new Map<string, number>()
  let current: { name: string; since: number } | undefined
  const emit: Emit = (event) => {
    if (event.type !== 'task-started' && event.type !== 'recap') return
    if (current) spent.set(current.name, (spent.get(current.name) ?? 0) + now() - current.since)
    current = event.type === 'task-started' ? { name: event.task.name, since: now() } : undefined
  }
  const read = (): Timing => ({
    type: 'timing',
    milliseconds: Math.round(now()),
    longest: [...spent]
      .sort(([, a], [, b]) => b - a)
      .slice(0, LONGEST_SHOWN)
      .map(([name, milliseconds]) => ({ name: safe(name), milliseconds: Math.round(milliseconds) })),
  })
  return { emit, read }
}

export function renderTiming({ milliseconds, longest }: Timing, style: Style): string {
  const rest = milliseconds - longest.reduce((sum, task) => sum + task.milliseconds, 0)
  const rows = [...longest, { name: style.dim('everything else'), milliseconds: Math.max(0, rest) }]
  const lines = rows.map((row) => `${duration(row.milliseconds).padStart(8)}  ${row.name}`)
  return ['', style.bold(`Took ${duration(milliseconds)}`), ...lines].join('\n')
}
