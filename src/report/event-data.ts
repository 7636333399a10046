import type { Counters, Event, TaskReport } from '../core/events.ts'
import { type Dict, type Fields, toDict } from '../core/value.ts'
import { statsData } from './custom-stats.ts'
import { itemLabel } from './item-label.ts'
import { printableLines } from './output-lines.ts'
import { maskHost, safe, scrubDifference, scrubHeading, scrubPlain, scrubProblem, scrubResult } from './scrub.ts'

/** The version of `--json` events and of `--report` files. Within a version, keys and event types are only added. */
export const FORMAT_VERSION = 1

const asFields = (plain: object): Fields => JSON.parse(JSON.stringify(plain))

export function reportData({ task, host, delegate, outcome, result, differences, problem }: TaskReport): Fields {
  return {
    task: asFields(scrubHeading(task)),
    host: maskHost(host),
    delegate: delegate && maskHost(delegate),
    outcome,
    result: scrubResult(result),
    differences: differences.map((difference) => asFields(scrubDifference(difference))),
    problem: problem && asFields(scrubProblem(problem)),
  }
}

export const recapData = (hosts: ReadonlyMap<string, Counters>): Dict =>
  new Map([...hosts].map(([host, counters]) => [maskHost(host), toDict(counters)]))

/** An event as data for other programs, with its secrets masked. */
export function eventData(event: Event): Fields {
  const { type } = event
  switch (type) {
    case 'problem':
      return { type, ...asFields(scrubProblem(event.problem)) }
    case 'play-started':
      return { ...event, name: safe(event.name), hosts: event.hosts.map(maskHost) }
    case 'play-stopped':
      return { ...event }
    case 'task-started':
      return { ...asFields(scrubPlain(event)), hosts: event.hosts.map(maskHost) }
    case 'task-waiting':
    case 'task-retrying':
      return { ...asFields(scrubPlain(event)), host: maskHost(event.host) }
    case 'task-output': {
      const { task, host, stream, text } = event
      return { type, task: asFields(scrubHeading(task)), host: maskHost(host), stream, lines: printableLines(text) }
    }
    case 'item-finished':
      return { type, ...reportData(event), label: itemLabel(event.label, event.labelled) }
    case 'task-finished':
      return { type, ...reportData(event), excuse: event.excuse, milliseconds: Math.round(event.milliseconds) }
    case 'included':
      return {
        ...event,
        what: safe(event.what),
        hosts: event.hosts.map(maskHost),
        label: event.label === undefined ? undefined : itemLabel(event.label, false),
      }
    case 'custom-stats':
      return { type, ...statsData(event) }
    case 'recap':
      return { type, hosts: recapData(event.hosts) }
    default:
      return asFields(scrubPlain(event))
  }
}
