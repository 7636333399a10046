import type { PlanRow, StackEvent } from '../core/stack-events.ts'
import { columns, printable } from './stack-table.ts'
import type { Style } from './style.ts'

type Colour = 'ok' | 'changed' | 'failed' | 'dim' | 'warn'

const ACTIONS: Record<PlanRow['action'], { mark: string; colour: Colour; total: string; remark?: string }> = {
  create: { mark: '+', colour: 'ok', total: 'to create' },
  change: { mark: '~', colour: 'changed', total: 'to change' },
  replace: { mark: '-/+', colour: 'failed', total: 'to replace' },
  remove: { mark: '-', colour: 'failed', total: 'to remove' },
  prune: { mark: '-', colour: 'failed', total: 'to prune', remark: 'orphan' },
  drift: { mark: '!', colour: 'warn', total: 'drifted', remark: 'drift: stays as it is without --replace' },
  orphan: {
    mark: '?',
    colour: 'warn',
    total: 'orphaned',
    remark: 'orphan: the file no longer names it; stays without --prune',
  },
  keep: { mark: ' ', colour: 'dim', total: 'unchanged' },
  use: { mark: ' ', colour: 'dim', total: 'used but not owned', remark: 'existed before: used, not owned' },
}

/** An orphan has details only where they say why `--prune` does not take it. */
const remarkOn = (action: PlanRow['action'], details: readonly string[]) =>
  action === 'orphan' && details.length > 0 ? 'orphan: stays even with --prune' : (ACTIONS[action].remark ?? '')

export function planLines(rows: readonly PlanRow[], style: Style): string[] {
  const severalRegions = new Set(rows.flatMap(({ region }) => region || [])).size > 1
  const table = columns(
    rows.map(({ action, kind, name, id, region, details }) => [
      ACTIONS[action].mark,
      kind,
      name,
      severalRegions ? region : '',
      id ?? '',
      action === 'create' ? details.join('; ') : remarkOn(action, details),
    ]),
  )
  return rows.flatMap(({ action, details }, index) => {
    const below = action === 'create' ? [] : details.map((detail) => `      ${printable(detail)}`)
    return [table[index] ?? '', ...below].map((line) => style[ACTIONS[action].colour](line))
  })
}

export function renderPlan({ stack, rows, caveats }: Extract<StackEvent, { type: 'plan' }>, style: Style): string {
  const regions = [...new Set(rows.flatMap(({ region }) => region || []))]
  const totals = Object.entries(ACTIONS).flatMap(([action, { total }]) => {
    const count = rows.filter((row) => row.action === action).length
    return count > 0 ? `${count} ${total}` : []
  })
  const quiet = rows.every(({ action }) => action === 'keep' || action === 'use')
  return [
    style.bold(`Plan for stack ${stack}${regions.length > 0 ? ` in ${regions.join(', ')}` : ''}`),
    '',
    ...(rows.length > 0 ? [...planLines(rows, style), ''] : []),
    `${quiet ? 'No changes' : ''}${quiet && totals.length > 0 ? ': ' : ''}${totals.join(', ')}.`,
    ...caveats.map((caveat) => style.warn(printable(caveat))),
  ].join('\n')
}
