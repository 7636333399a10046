import type { Event, TaskReport } from '../core/events.ts'
import { type Fields, toDict } from '../core/value.ts'
import { itemLabel } from './item-label.ts'
import { safe, scrubDifference, scrubHeading, scrubPlain, scrubProblem, scrubResult } from './scrub.ts'

/** The version of `--json` events and of `--report` files. Within a version, keys and event types are only added. */
export const FORMAT_VERSION = 1

const asFields = (plain: object): Fields => JSON.parse(JSON.stringify(plain))

export function reportData({ task, host, delegate, outcome, result, differences, problem }: TaskReport): Fields {
  return {
    task: asFields(scrubHeading(task)),
    host,
    delegate,
    outcome,
    result: scrubResult(result),
    differences: differences.map((difference) => asFields(scrubDifference(difference))),
    problem: problem && asFields(scrubProblem(problem)),
  }
}

/** An event as data for other programs, with its secrets masked. */
export function eventData(event: Event): Fields {
  const { type } = event
  switch (type) {
    case 'problem':
      return { type, ...asFields(scrubProblem(event.problem)) }
    case 'play-started':
      return { ...event, name: safe(event.name) }
    case 'task-started':
    case 'task-waiting':
    case 'task-retrying':
      return asFields(scrubPlain({ ...event, task: scrubHeading(event.task) }))
    case 'item-finished':
      return { type, ...reportData(event), label: itemLabel(event.label, event.labelled) }
    case 'task-finished':
      return { type, ...reportData(event), excuse: event.excuse, milliseconds: Math.round(event.milliseconds) }
    case 'included':
      return { ...event, label: event.label === undefined ? undefined : itemLabel(event.label, false) }
    case 'recap':
      return { type, hosts: new Map([...event.hosts].map(([host, counters]) => [host, toDict(counters)])) }
    default:
      return asFields(scrubPlain(event))
  }
}
