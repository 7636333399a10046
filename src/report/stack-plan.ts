import { firstNames, groupBy } from '../core/lists.ts'
import type { PlanRow, StackEvent, Topic } from '../core/stack-events.ts'
import { anHour, EXTRAS, money } from './price.ts'
import { columns, counted, printable, tally } from './stack-table.ts'
import type { Style } from './style.ts'

type Colour = 'ok' | 'changed' | 'failed' | 'dim' | 'warn'

const ACTIONS: Record<PlanRow['action'], { mark: string; colour: Colour; total: string; remark?: string }> = {
  create: { mark: '+', colour: 'ok', total: 'to create' },
  change: { mark: '~', colour: 'changed', total: 'to change' },
  resize: { mark: '~', colour: 'changed', total: 'to resize' },
  replace: { mark: '-/+', colour: 'failed', total: 'to replace' },
  remove: { mark: '-', colour: 'failed', total: 'to remove' },
  prune: { mark: '-', colour: 'failed', total: 'to prune', remark: 'orphan' },
  drift: { mark: '!', colour: 'warn', total: 'drifted' },
  orphan: {
    mark: '?',
    colour: 'warn',
    total: 'orphaned',
    remark: 'orphan: the file no longer names it; stays without --prune',
  },
  keep: { mark: ' ', colour: 'dim', total: 'unchanged' },
  use: { mark: ' ', colour: 'dim', total: 'used but not owned', remark: 'existed before: used, not owned' },
}

function remarkOn({ action, details, flag = '--replace' }: PlanRow): string {
  if (action === 'drift') return `drift: stays as it is without ${flag}`
  // An orphan has details only where they say why `--prune` does not take it.
  return action === 'orphan' && details.length > 0 ? 'orphan: stays even with --prune' : (ACTIONS[action].remark ?? '')
}

const MOST_BATCHES_SHOWN = 10

/** The order in which hosts change, and which of them are down meanwhile. */
function rollLines(rows: readonly PlanRow[], style: Style): string[] {
  const rolled = rows.filter(({ batch }) => batch !== undefined)
  if (rolled.length === 0) return []
  const names = (some: readonly PlanRow[]) => firstNames(some, 8)
  const batches = [...groupBy(rolled, ({ batch = 0 }) => batch)].sort(([a], [b]) => a - b)
  const unshown = batches.length - MOST_BATCHES_SHOWN
  const downtimes = [...groupBy(rolled, ({ downtime }) => downtime)].flatMap(([why, down]) =>
    why ? `Downtime for ${names(down)}: ${why}.` : [],
  )
  return [
    ...batches
      .slice(0, MOST_BATCHES_SHOWN)
      .map(([batch, some]) => printable(`Batch ${batch} of ${batches.length}: ${names(some)}`)),
    ...(unshown > 0 ? [`and ${counted(unshown, 'more batch')}`] : []),
    ...(downtimes.length > 0
      ? downtimes.map((line) => style.warn(printable(line)))
      : ['No downtime: no instance stops before another is ready in its place.']),
    '',
  ]
}

const HEADINGS: Record<Topic, string> = {
  network: 'Network',
  access: 'Access',
  machines: 'Machines',
  traffic: 'Traffic',
}

const MOST_UNGROUPED = 12

const isQuiet = ({ action }: PlanRow) => action === 'keep' || action === 'use'

/** A plan with many kinds goes under headings, where what stays as it is takes one line. */
function groupedLines(rows: readonly PlanRow[], style: Style): string[] {
  const others = rows.filter(({ kind }) => kind !== 'instance' && kind !== 'host')
  if (others.length <= MOST_UNGROUPED) return [...planLines(rows, style), '']
  const headingOf = ({ topic, kind }: PlanRow) => (topic ? HEADINGS[topic] : kind === 'host' ? 'Hosts' : 'Other')
  const byHeading = groupBy(rows, headingOf)
  return [...Object.values(HEADINGS), 'Other', 'Hosts'].flatMap((heading) => {
    const all = byHeading.get(heading) ?? []
    const kept = all.filter(({ action }) => action === 'keep')
    const lines = planLines(
      all.filter((row) => !kept.includes(row)),
      style,
    )
    const rest = kept.length > 0 ? [style.dim(`   unchanged: ${tally(kept)}`)] : []
    return all.length > 0 ? [style.bold(heading), ...lines, ...rest, ''] : []
  })
}

export function planLines(rows: readonly PlanRow[], style: Style): string[] {
  const severalRegions = new Set(rows.flatMap(({ region }) => region || [])).size > 1
  const table = columns(
    rows.map((row) => [
      ACTIONS[row.action].mark,
      row.kind,
      row.name,
      severalRegions ? row.region : '',
      row.id ?? '',
      row.action === 'create' ? row.details.join('; ') : remarkOn(row),
    ]),
  )
  return rows.flatMap(({ action, details }, index) => {
    const below = action === 'create' ? [] : details.map((detail) => `      ${printable(detail)}`)
    return [table[index] ?? '', ...below].map((line) => style[ACTIONS[action].colour](line))
  })
}

export function renderPlan(plan: Extract<StackEvent, { type: 'plan' }>, style: Style): string {
  const { stack, rows, caveats, hourlyPrice, hourlyPriceNow: now } = plan
  const instead = now && now.amount !== hourlyPrice?.amount ? `, and now cost ${money(now)}` : ''
  const regions = [...new Set(rows.flatMap(({ region }) => region || []))]
  const totals = Object.entries(ACTIONS).flatMap(([action, { total }]) => {
    const count = rows.filter((row) => row.action === action).length
    return count > 0 ? `${count} ${total}` : []
  })
  const quiet = rows.every(isQuiet)
  return [
    style.bold(`Plan for stack ${stack}${regions.length > 0 ? ` in ${regions.join(', ')}` : ''}`),
    '',
    ...(rows.length > 0 ? groupedLines(rows, style) : []),
    ...rollLines(rows, style),
    `${quiet ? 'No changes' : ''}${quiet && totals.length > 0 ? ': ' : ''}${totals.join(', ')}.`,
    ...(hourlyPrice ? [`Its instances would cost ${anHour(hourlyPrice)}${instead}. ${EXTRAS}`] : []),
    ...caveats.map((caveat) => style.warn(printable(caveat))),
  ].join('\n')
}
