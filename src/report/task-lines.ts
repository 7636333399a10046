import { COUNTERS, type Counters, isTrouble, type RunEvent, type TaskReport } from '../core/events.ts'
import type { Dict } from '../core/value.ts'
import { dumpJson } from '../python/json.ts'
import { inert } from './inert.ts'
import { itemLabel } from './item-label.ts'
import { safeHost, scrubResult } from './scrub.ts'
import type { Style } from './style.ts'
import type { TerminalOptions } from './terminal.ts'

type Finished = Extract<RunEvent, { type: 'item-finished' | 'task-finished' }>

export const banner = (text: string): string => `\n${text} ${'*'.repeat(Math.max(3, 79 - text.length))}`

const isDebug = ({ task }: TaskReport) => /(^|\.)debug$/.test(task.module)

/** Leaves out what the line itself already says. */
function worthShowing(report: TaskReport): Dict {
  const { result, outcome } = report
  const hidden = ['failed', 'skipped', ...(outcome === 'failed' || report.shown ? [] : ['invocation'])]
  if (isDebug(report) && outcome !== 'failed') {
    if (result.has('msg')) return new Map([['msg', result.get('msg') ?? null]])
    hidden.push('changed', 'skip_reason')
  }
  return new Map([...result].filter(([key]) => !hidden.includes(String(key))))
}

export function resultBody(report: TaskReport, { verbosity, keepsVaults }: TerminalOptions): string {
  // A `debug` task is its author's own request to see a vault's value.
  const result = scrubResult(
    worthShowing(report),
    report.shown && isDebug(report) && !keepsVaults ? 'credential' : 'vault',
  )
  return inert(sortedJson(result, report.shown || verbosity >= 3 ? 4 : undefined))
}

export function sortedJson(value: Dict, indent: number | undefined): string {
  const dump = (sortKeys: boolean) => dumpJson(value, { indent, sortKeys, ensureAscii: false })
  try {
    return dump(true)
  } catch {
    // Keys of mixed types have no order.
    return dump(false)
  }
}

/** One host's or one item's result, in Ansible's words, which scripts search for. */
export function resultLine(event: Finished, options: TerminalOptions): string {
  const { style, verbosity } = options
  const { outcome, host, delegate, shown } = event
  const who = `[${(delegate === undefined || delegate === host ? [host] : [host, delegate]).map(safeHost).join(' -> ')}]`
  const item = event.type === 'item-finished' ? `(item=${itemLabel(event.label, event.labelled)})` : undefined
  if (isTrouble(outcome)) {
    const head = item ? `failed: ${who} ${item}` : `fatal: ${who}: ${outcome === 'failed' ? 'FAILED' : 'UNREACHABLE'}!`
    return style.failed(`${head} => ${resultBody(event, options)}`)
  }
  const detailed = verbosity > 0 || (shown && outcome !== 'skipped')
  const parts = [
    `${outcome === 'skipped' ? 'skipping' : outcome}: ${who}`,
    item,
    detailed && resultBody(event, options),
  ]
  return style[outcome](parts.filter(Boolean).join(' => '))
}

export function recapLines(hosts: ReadonlyMap<string, Counters>, style: Style): string[] {
  const { ok, changed, failed, skipped, warn } = style
  const paints = { ok, changed, unreachable: failed, failed, skipped, rescued: ok, ignored: warn }
  return [...hosts]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([host, counters]) => {
      const worst = counters.failed + counters.unreachable > 0 ? failed : counters.changed > 0 ? changed : ok
      const cells = COUNTERS.map((name) => {
        const cell = `${name}=${String(counters[name]).padEnd(4)}`
        return counters[name] > 0 ? paints[name](cell) : cell
      })
      return `${worst(safeHost(host).padEnd(26))} : ${cells.join(' ')}`
    })
}
