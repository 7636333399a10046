import type { Emit, Event, RunEvent, TaskHeading } from '../core/events.ts'
import type { Fields } from '../core/value.ts'
import { recapData, reportData } from './event-data.ts'
import { jsonText } from './json.ts'
import { safe, scrubPosition, scrubProblem } from './scrub.ts'

export type TaskEnd = Extract<RunEvent, { type: 'task-finished' }>

/** All that `--report` writes. It is masked only at the end, when every secret of the run is known. */
export interface RunRecord {
  readonly plays: { readonly name: string; readonly tasks: Map<number, { task: TaskHeading; ends: TaskEnd[] }> }[]
  readonly problems: Extract<Event, { type: 'problem' }>['problem'][]
  recap: Extract<Event, { type: 'recap' }>['hosts']
}

export function runRecorder(): { record: RunRecord; emit: Emit } {
  const record: RunRecord = { plays: [], problems: [], recap: new Map() }
  function emit(event: Event): void {
    const tasks = record.plays.at(-1)?.tasks
    if (event.type === 'play-started') record.plays.push({ name: event.name, tasks: new Map() })
    else if (event.type === 'task-started') tasks?.set(event.task.id, { task: event.task, ends: [] })
    else if (event.type === 'task-finished') tasks?.get(event.task.id)?.ends.push(event)
    else if (event.type === 'problem') record.problems.push(event.problem)
    else if (event.type === 'recap') record.recap = event.hosts
  }
  return { record, emit }
}

export function jsonReport({ plays, problems, recap }: RunRecord, exit: number): string {
  const endData = (end: TaskEnd): Fields => ({
    ...reportData(end),
    task: undefined,
    excuse: end.excuse,
    milliseconds: Math.round(end.milliseconds),
  })
  const report = {
    exit,
    plays: plays.map(({ name, tasks }) => ({
      name: safe(name),
      tasks: [...tasks.values()].map(({ task: { name, module, handler, at }, ends }) => ({
        name: safe(name),
        module,
        handler,
        at: { ...scrubPosition(at) },
        hosts: ends.map(endData),
      })),
    })),
    problems: problems.map(scrubProblem).map(({ at, ...problem }) => ({ ...problem, at: at && { ...at } })),
    recap: recapData(recap),
  }
  return `${jsonText(report, 2)}\n`
}
