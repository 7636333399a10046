import { isAbsolute, relative } from 'node:path'
import type { Position, Problem } from '../core/errors.ts'
import { sourceLine } from '../yaml/source-lines.ts'
import { safe, scrubProblem } from './scrub.ts'
import type { Style } from './style.ts'

const WIDEST_QUOTE = 160
/** A line that gives a password outright is not quoted, since nothing may have marked it as a secret yet. */
const HOLDS_SECRET = /(pass(word|wd|phrase)?|secret(_\w+)?|token)["']?\s*[:=]\s*(?!["']?\{\{)\S/i

export function shortPath(file: string): string {
  const near = isAbsolute(file) ? relative(process.cwd(), file) : file
  return near === '' || near.startsWith('../../') ? file : near
}

/** The place, the cause and the way out. */
export function renderProblem(given: Problem, style: Style): string {
  const { severity, message, hint } = scrubProblem(given)
  const { at } = given
  const paint = severity === 'error' ? style.failed : style.warn
  const place = at ? `${style.bold(`${safe(shortPath(at.file))}:${at.line}:${at.column}`)}  ` : ''
  const kind = severity === 'warning' || !at ? `${severity}: ` : ''
  return [place + paint(kind + message), ...(at ? quote(at, style, paint) : []), ...(hint ? [hint] : [])].join('\n')
}

function quote(at: Position, style: Style, paint: (text: string) => string): string[] {
  const whole = sourceLine(at)?.replaceAll('\t', ' ')
  if (whole === undefined || HOLDS_SECRET.test(whole) || safe(whole) !== whole) return []
  const from = at.column > WIDEST_QUOTE ? at.column - WIDEST_QUOTE / 2 : 0
  const line = whole.slice(from, from + WIDEST_QUOTE).trimEnd()
  const indent = Math.max(0, at.column - 1 - from)
  const marks = '^'.repeat(Math.max(1, Math.min(at.length ?? 1, line.length - indent)))
  const number = String(at.line).padStart(5)
  return [
    `${style.dim(`${number} |`)} ${line}`,
    `${style.dim(`${' '.repeat(number.length)} |`)} ${' '.repeat(indent)}${paint(marks)}`,
  ]
}
