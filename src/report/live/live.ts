import type { Emit, Event } from '../../core/events.ts'
import { isTrouble } from '../../core/events.ts'
import { renderStats } from '../custom-stats.ts'
import { safe } from '../scrub.ts'
import { type Lines, type TerminalOptions, terminalReporter } from '../terminal.ts'
import { emptyBoard, update } from './board.ts'
import { endedLine, instanceLine, picture, type Window } from './picture.ts'
import { briefRecap, MOST_LISTED } from './recap.ts'

export interface Terminal {
  write(text: string): unknown
  readonly columns: number
  readonly rows: number
}

export interface LiveReporter {
  readonly emit: Emit
  close(): void
  apart<T>(work: () => Promise<T>): Promise<T>
}

const FRAME_MS = 100

/** Leaves a line for each task, prints in full only what needs reading, and keeps a moving picture below. */
export function liveReporter(
  terminal: Terminal,
  lines: Lines,
  options: TerminalOptions,
  onError: (error: unknown) => void,
): LiveReporter {
  const { style } = options
  const board = emptyBoard()
  let drawn = 0
  let lent = false
  // The last column stays free, since some terminals wrap as soon as it is written.
  const window = (): Window => ({ columns: terminal.columns - 1, rows: terminal.rows, now: performance.now(), style })

  function draw(next: string[]): void {
    const erase = drawn > 0 ? `\x1b[${drawn}F\x1b[J` : ''
    drawn = next.length
    if (erase || drawn > 0) terminal.write(erase + next.map((line) => `${line}\n`).join(''))
  }
  const above = (print: (text: string) => void) => (text: string) => {
    draw([])
    print(text)
  }
  const out = above(lines.out)
  const inFull = terminalReporter({ out, aside: above(lines.aside) }, { ...options, untitled: true })
  const timer = setInterval(redraw, FRAME_MS).unref()

  /** Nobody is there to catch what a timer throws, and the process would end. */
  function redraw(): void {
    try {
      if (!lent) draw(picture(board, window()))
    } catch (error) {
      onError(error)
    }
  }

  /** Instances leave the picture together, as lines that stay, once all of them have come to rest. */
  function settleInstances(): void {
    const rows = [...board.instances.values()]
    if (rows.some((row) => row.until === undefined)) return
    const nameWidth = Math.min(24, Math.max(...rows.map((row) => row.name.length)))
    if (rows.length <= MOST_LISTED) out(rows.map((row) => instanceLine(row, nameWidth, window())).join('\n'))
    else out(style.ok(`✓ ${rows.length} instances ${[...new Set(rows.map((row) => row.state))].join(' or ')}`))
    board.instances.clear()
  }

  function emit(event: Event): void {
    const ended = update(board, event, performance.now())
    if (event.type === 'play-started' || event.type === 'recap') inFull.flush()
    if (event.type === 'instance') {
      settleInstances()
    } else if (event.type === 'play-started') {
      out(`\n${style.bold(safe(event.name))}`)
    } else if (event.type === 'recap') {
      out(['', style.bold('PLAY RECAP'), ...briefRecap(event.hosts, style), ''].join('\n'))
    } else if (event.type === 'custom-stats') {
      if (event.shown) out(renderStats(event))
    } else if (needsReading(event)) {
      inFull.emit(event)
    }
    if (!ended) return
    inFull.flush()
    out(endedLine(ended, window()))
  }

  return {
    emit,
    async apart(work) {
      lent = true
      draw([])
      return work().finally(() => {
        lent = false
      })
    },
    close() {
      clearInterval(timer)
      inFull.flush()
      draw([])
    },
  }
}

function needsReading(event: Event): boolean {
  if (event.type !== 'task-finished' && event.type !== 'item-finished') {
    return !['task-started', 'task-waiting', 'task-retrying', 'included'].includes(event.type)
  }
  const { outcome, shown, differences, task } = event
  const speaks = shown && outcome !== 'skipped' && !task.module.endsWith('assert')
  return isTrouble(outcome) || speaks || differences.length > 0
}
