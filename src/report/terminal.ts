import { type Emit, isTrouble, type RunEvent } from '../core/events.ts'
import { explanationWording, type Finished, failureKinds } from './alike.ts'
import { renderStats } from './custom-stats.ts'
import { renderDifference } from './difference.ts'
import { foldFailures } from './fold.ts'
import { itemLabel } from './item-label.ts'
import { printableLines } from './output-lines.ts'
import { renderProblem, shortPath } from './problem.ts'
import { safe, safeHost, scrubPlain } from './scrub.ts'
import { renderStackEvent } from './stack.ts'
import type { Style } from './style.ts'
import { banner, recapLines, resultLine } from './task-lines.ts'
import { renderTiming } from './timing.ts'
import { wrap } from './wrap.ts'

/** Takes whole lines, without the last line end. */
export interface Lines {
  out(text: string): void
  /** For problems and progress, which are no part of the result. */
  aside(text: string): void
}

export interface TerminalOptions {
  readonly style: Style
  readonly verbosity: number
  readonly showSkipped: boolean
  readonly showOk: boolean
  /** Prints the output of commands as it comes. */
  readonly follows?: boolean
  /** Masks vault values even in `debug`, as a log file must. */
  readonly keepsVaults?: boolean
  /** Tables are fitted to it. Piped output has none, and is always whole. */
  readonly window?: { readonly columns: number } | undefined
  /** Somebody else says which task a result belongs to. */
  readonly untitled?: boolean
  /** Hosts and items that fail alike are listed under one error, in place of a line each. */
  readonly foldsFailures?: boolean
}

export interface Reporter {
  readonly emit: Emit
  /** Prints what was held back until a task's end. */
  flush(): void
}

/** These come in the midst of a task. */
const WITHIN_TASK = /^(task-(finished|waiting|retrying|output)|item-finished|instance|problem|roll)$/

/** Prints a run as plain lines, laid out as `ansible-playbook` lays them out. */
export function terminalReporter(lines: Lines, options: TerminalOptions): Reporter {
  const { style, verbosity, showSkipped, showOk } = options
  let titled: number | undefined
  let afterRecap: string[] = []
  const said = new Set<string>()
  const wasExplained = failureKinds<true>()
  const ignoring = () => lines.out(style.skipped('...ignoring'))
  const folded = foldFailures({
    explain(event) {
      title(event)
      explain(event)
    },
    result(event) {
      title(event)
      lines.out(resultLine(event, options))
    },
    others(event, text) {
      title(event)
      lines.out(style.failed(wrap(text, options.window?.columns || Number.POSITIVE_INFINITY)))
    },
    ignoring,
  })

  function isNew(taskId: number, text: string): boolean {
    const key = `${taskId} ${text}`
    return !said.has(key) && Boolean(said.add(key))
  }

  /** Under the free strategy, and where results may be hidden, a title is printed with the first line under it. */
  function title({ task }: Extract<RunEvent, { task: unknown }>): void {
    if (titled === task.id || options.untitled) return
    titled = task.id
    lines.out(banner(`${task.handler ? 'RUNNING HANDLER' : 'TASK'} [${safe(task.name)}]`))
    if (verbosity >= 2) lines.out(style.dim(`task path: ${safe(shortPath(task.at.file))}:${task.at.line}`))
  }

  /** Fifty hosts that fail alike get one explanation. */
  function explain(event: Finished): void {
    if (!event.problem || wasExplained(event, explanationWording(event), true)) return
    lines.aside(renderProblem(event.problem, style))
  }

  function finished(event: Finished): void {
    const { outcome } = event
    if (options.foldsFailures && isTrouble(outcome)) {
      // What ended a loop early is in none of its items.
      if (event.type === 'task-finished' && event.looped) explain(event)
      folded.add(event)
      return
    }
    if ((outcome === 'skipped' && !showSkipped) || (outcome === 'ok' && !showOk)) return
    title(event)
    for (const difference of outcome === 'changed' ? event.differences : []) {
      const text = renderDifference(difference, style)
      if (text) lines.out(text)
    }
    if (isTrouble(outcome)) explain(event)
    const ofWholeLoop = event.type === 'task-finished' && event.looped
    if (!ofWholeLoop || outcome === 'skipped') {
      lines.out(resultLine(event, ofWholeLoop ? { ...options, verbosity: 0 } : options))
    }
    if (event.type === 'task-finished' && event.excuse === 'ignored') ignoring()
  }

  const emit: Emit = (event) => {
    if (!WITHIN_TASK.test(event.type)) folded.flush()
    switch (event.type) {
      case 'problem':
        return lines.aside(renderProblem(event.problem, style))
      case 'notice':
        return lines.out(safe(event.message))
      case 'play-started':
        return lines.out(banner(event.name ? `PLAY [${safe(event.name)}]` : 'PLAY'))
      case 'play-stopped':
        return lines.out(
          event.reason === 'no-hosts-left' ? banner('NO MORE HOSTS LEFT') : style.skipped('skipping: no hosts matched'),
        )
      case 'task-started':
        return showSkipped && showOk ? title(event) : undefined
      case 'task-waiting': {
        const text = `waiting: [${safeHost(event.host)}] ${safe(event.message)}`
        if (isNew(event.task.id, text)) lines.aside(style.dim(text))
        return
      }
      case 'task-output':
        if (!options.follows) return
        title(event)
        return lines.out(
          printableLines(event.text)
            .map((line) => `${style.dim(`${safeHost(event.host)} |`)} ${line}`)
            .join('\n'),
        )
      case 'task-retrying':
        title(event)
        return lines.out(
          style.dim(
            `FAILED - RETRYING: [${safeHost(event.host)}]: ${safe(event.task.name)} (${event.retriesLeft} retries left).`,
          ),
        )
      case 'item-finished':
      case 'task-finished':
        return finished(event)
      case 'included': {
        const item = event.label === undefined ? '' : ` => (item=${itemLabel(event.label, false)})`
        return lines.out(
          style.skipped(safe(`included: ${event.what} for ${event.hosts.map(safeHost).join(', ')}${item}`)),
        )
      }
      case 'timing':
        return lines.out(renderTiming(event, style))
      case 'custom-stats':
        afterRecap = event.shown ? [renderStats(event)] : []
        return
      case 'recap':
        return lines.out(
          [banner('PLAY RECAP'), ...recapLines(event.hosts, style), '', ...afterRecap.splice(0)].join('\n'),
        )
      default:
        return lines.out(renderStackEvent(scrubPlain(event), style, options.window?.columns || undefined))
    }
  }

  return { emit, flush: folded.flush }
}
