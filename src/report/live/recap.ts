import { COUNTERS, type Counters, noCounts } from '../../core/events.ts'
import { safeHost } from '../scrub.ts'
import type { Style } from '../style.ts'
import { widthOf } from '../width.ts'
import { fill } from './fit.ts'

/** Beyond this, hosts that had no trouble are counted and not listed. */
export const MOST_LISTED = 20

const hadTrouble = ({ failed, unreachable }: Counters) => failed + unreachable > 0

/** Ansible's recap is 105 columns wide. This one leaves out the counters that say nothing. */
export function briefRecap(hosts: ReadonlyMap<string, Counters>, style: Style): string[] {
  const rows = folded([...hosts].sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true })))
  const nameWidth = Math.max(0, ...rows.map(([name]) => widthOf(safeHost(name))))
  return rows.map(([name, counters]) => {
    const telling = COUNTERS.filter((counter) => counters[counter] > 0 || counter === 'ok' || counter === 'changed')
    const figures = telling.map((counter) => `${counter}=${counters[counter]}`).join(' ')
    return `${style[colourOf(counters)](fill(safeHost(name), nameWidth))}  ${figures}`
  })
}

function colourOf(counters: Counters): keyof Style {
  if (hadTrouble(counters)) return 'failed'
  return counters.changed > 0 ? 'changed' : 'ok'
}

function folded(rows: [string, Counters][]): [string, Counters][] {
  const fine = rows.filter(([, counters]) => !hadTrouble(counters))
  if (fine.length <= MOST_LISTED) return rows
  const sum = noCounts()
  for (const [, counters] of fine) for (const name of COUNTERS) sum[name] += counters[name]
  return [...rows.filter(([, counters]) => hadTrouble(counters)), [`${fine.length} hosts together`, sum]]
}
