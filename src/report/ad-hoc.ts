import { type Emit, isTrouble, type RunEvent } from '../core/events.ts'
import { toText } from '../python/text.ts'
import { renderDifference } from './difference.ts'
import { printableLines } from './output-lines.ts'
import { safe, safeHost } from './scrub.ts'
import { resultBody } from './task-lines.ts'
import { type Lines, type TerminalOptions, terminalReporter } from './terminal.ts'

type Finished = Extract<RunEvent, { type: 'task-finished' }>

const WORDS = { ok: 'SUCCESS', changed: 'CHANGED', failed: 'FAILED!', unreachable: 'UNREACHABLE!', skipped: 'SKIPPED' }

/** Prints one task. A module's results are laid out as `ansible` lays them out, and a command's lines go behind their host. */
export function adHocReporter(lines: Lines, options: TerminalOptions, kind: 'module' | 'command'): Emit {
  const { style, follows, verbosity } = options
  const others = terminalReporter(lines, options)
  let width = 0
  const behind = (host: string, text: readonly string[]) =>
    text.map((line) => `${safeHost(host).padEnd(width)} | ${line}`).join('\n')
  const field = ({ result }: Finished, key: string) => safe(toText(result.get(key) ?? ''))

  function moduleResult(event: Finished): string {
    const { outcome, result, task } = event
    const head = `${safeHost(event.host)} | ${WORDS[outcome]}`
    if (outcome === 'skipped') return head
    if (!/(^|\.)(command|shell|raw)$/.test(task.module) || !result.has('rc') || verbosity > 0) {
      return `${head} => ${resultBody({ ...event, shown: true }, options)}`
    }
    const said = (follows ? ['msg'] : ['stdout', 'stderr', 'msg']).map((key) => field(event, key).trimEnd())
    return [`${head.replace('!', '')} | rc=${field(event, 'rc')} >>`, ...said.filter(Boolean)].join('\n')
  }

  function finished(event: Finished): void {
    const { outcome, result, problem } = event
    if (kind === 'module') {
      for (const difference of outcome === 'changed' ? event.differences : []) {
        const text = renderDifference(difference, style)
        if (text) lines.out(text)
      }
      lines.out(style[isTrouble(outcome) ? 'failed' : outcome](moduleResult(event)))
      if (problem?.hint) lines.aside(safe(problem.hint))
    } else if (isTrouble(outcome)) {
      const why = result.has('rc') ? `status ${field(event, 'rc')}` : field(event, 'msg')
      lines.aside(
        behind(event.host, [...`${outcome}: ${why}`.split('\n'), ...(problem?.hint ? [safe(problem.hint)] : [])]),
      )
    }
  }

  return (event) => {
    if (event.type === 'task-started') width = Math.max(...event.hosts.map((host) => safeHost(host).length))
    else if (event.type === 'task-finished') finished(event)
    else if (event.type === 'task-output') {
      if (follows) lines[event.stream === 'stdout' ? 'out' : 'aside'](behind(event.host, printableLines(event.text)))
    } else if (!/^(play-|recap|task-|item-)/.test(event.type)) others.emit(event)
  }
}
