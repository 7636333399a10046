import type { Outcome } from '../../core/events.ts'
import { firstFew } from '../../core/lists.ts'
import { duration } from '../duration.ts'
import { printableLines } from '../output-lines.ts'
import { safe, safeHost } from '../scrub.ts'
import { rollLine } from '../stack.ts'
import type { Style } from '../style.ts'
import type { Board, InstanceRow, TaskRow } from './board.ts'
import { fill, fit } from './fit.ts'

export interface Window {
  readonly columns: number
  readonly rows: number
  readonly now: number
  readonly style: Style
}

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'
const MOST_INSTANCES = 10
const MOST_OUTPUTS = 8
/** Naming the slow hosts of every quick task would only flicker. */
const SLOW_MS = 1000

const spinner = ({ now }: Window) => SPINNER.charAt(Math.floor(now / 100) % SPINNER.length)

/** The lines at the foot of the screen. They always fit the window. */
export function picture({ instances, tasks, roll }: Board, window: Window): string[] {
  const [oldest] = tasks.values()
  const task = oldest ? taskLines(oldest, window) : []
  const batch = roll ? [window.style.bold(fit(safe(rollLine(roll)), window.columns))] : []
  const room = Math.min(MOST_INSTANCES + 1, window.rows - batch.length - task.length - 2)
  return [...batch, ...instanceLines([...instances.values()], room, window), ...task].slice(
    0,
    Math.max(1, window.rows - 1),
  )
}

function instanceLines(all: InstanceRow[], room: number, window: Window): string[] {
  const moving = all.filter((row) => row.until === undefined)
  if (moving.length === 0) return []
  const nameWidth = Math.min(24, Math.max(...all.map((row) => row.name.length)), Math.max(4, window.columns - 22))
  if (all.length <= room) return all.map((row) => instanceLine(row, nameWidth, window))
  const counts = new Map<string, number>()
  for (const { state } of all) counts.set(state, (counts.get(state) ?? 0) + 1)
  const states = [...counts].map(([state, count]) => `${count} ${state}`).join(', ')
  const whole = `${all.length} instances: ${states}`
  const summary = whole.length <= window.columns ? whole : states
  const pendingFirst = moving.toSorted((a, b) => Number(b.state === 'pending') - Number(a.state === 'pending'))
  const slowest = pendingFirst.slice(0, Math.max(0, Math.min(room - 1, 5)))
  return [
    window.style.bold(fit(summary, window.columns)),
    ...slowest.map((row) => instanceLine(row, nameWidth, window)),
  ]
}

export function instanceLine(row: InstanceRow, nameWidth: number, window: Window): string {
  const { name, state, id, address, since, until } = row
  const { style, now, columns } = window
  const cells = [fill(safe(name), nameWidth), state.padEnd(8), duration((until ?? now) - since).padStart(6)]
  const head = fit(`${until === undefined ? spinner(window) : '✓'} ${cells.join(' ')}`, columns)
  const details = [address, id].filter(Boolean).join('  ')
  const tail = head.length + details.length + 2 <= columns ? `  ${safe(details)}` : ''
  return (until === undefined ? style.changed(head) : style.ok(head)) + style.dim(tail)
}

function taskLines({ task, since, total, busy, printed }: TaskRow, window: Window): string[] {
  const { columns, now, style } = window
  const done = total - busy.size
  const barWidth = total > 1 && columns >= 50 ? Math.min(20, Math.floor(columns / 5)) : 0
  const filled = Math.round((barWidth * done) / total)
  const bar = barWidth > 0 ? `${style.ok('━'.repeat(filled))}${style.dim('─'.repeat(barWidth - filled))} ` : ''
  const figures = fit(`${total > 1 ? `${done}/${total}  ` : ''}${duration(now - since)}`, columns - 2)
  const name = fit(safe(task.name), columns - figures.length - barWidth - 5)
  const head = `${style.changed(spinner(window))} ${name && `${style.bold(name)}  `}${bar}${figures}`
  const notes =
    now - since < SLOW_MS ? [] : [...(printed.size < busy.size ? holdingUp(busy, total) : []), ...lastLines(printed)]
  return [head, ...notes.map((note) => style.dim(fit(`  ${note}`, columns)))]
}

function lastLines(printed: TaskRow['printed']): string[] {
  const lastOf = (text: string) => printableLines(text).findLast((line) => line.trim()) ?? ''
  const shown = [...printed].slice(0, MOST_OUTPUTS)
  return [
    ...shown.map(([host, text]) => `${safeHost(host)} | ${lastOf(text).replace(/\s+/g, ' ').trim()}`),
    ...(printed.size > shown.length ? [`and ${printed.size - shown.length} more`] : []),
  ]
}

/** Who, and then why. A task's only host goes without saying. */
function holdingUp(busy: TaskRow['busy'], total: number): string[] {
  const reason = [...busy.values()].find((message) => message !== undefined)
  const who = `waiting for ${safe(firstFew([...busy.keys()], 3))}`
  if (reason === undefined) return [who]
  const why = safe(reason).replace(/^for /, 'waiting for ')
  return total === 1 ? [why] : [who, why]
}

/** The line that stays behind when a task has ended on all its hosts. */
export function endedLine({ task, since, outcomes }: TaskRow, { columns, now, style }: Window): string {
  const order: Outcome[] = ['failed', 'unreachable', 'changed', 'ok', 'skipped']
  const seen = order.filter((outcome) => outcomes.has(outcome))
  const [worst = 'ok'] = seen
  const paint = style[worst === 'unreachable' ? 'failed' : worst]
  const mark = { failed: '✗', unreachable: '✗', changed: '●', ok: '✓', skipped: '-' }[worst]
  const counts = seen.map((outcome) => `${outcomes.get(outcome)} ${outcome}`).join(', ')
  const figures = fit(`${counts} ${duration(now - since).padStart(6)}`, columns - 12)
  return `${paint(mark)} ${fill(safe(task.name), Math.min(columns, 80) - figures.length - 3)} ${style.dim(figures)}`
}
