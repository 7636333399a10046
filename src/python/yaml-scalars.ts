import { hexEscape } from './text.ts'

/** Output that knows its column, for folding long lines. */
export class Page {
  text = ''
  column = 0
  readonly width: number

  constructor(width: number) {
    this.width = width
  }

  put(piece: string): void {
    this.text += piece
    const lastBreak = piece.lastIndexOf('\n')
    this.column = (lastBreak < 0 ? this.column : 0) + [...piece.slice(lastBreak + 1)].length
  }

  newLine(indent: number): void {
    this.put(`\n${' '.repeat(indent)}`)
  }
}

export type ScalarStyle = '' | "'" | '"' | '|'

export interface ScalarPlace {
  /** Of any further lines. */
  readonly indent: number
  readonly inFlow: boolean
  readonly isKey: boolean
}

// What YAML 1.1 would read as something other than text.
const OTHER_TYPES = [
  /^(?:~|null|Null|NULL|<<|=|yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF)?$/,
  /^[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*)$/,
  /^(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?$/,
  /^(?:[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/,
  /^\d{4}-(?:\d\d-\d\d|\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?)$/,
]

export const readsAsText = (text: string): boolean => !OTHER_TYPES.some((pattern) => pattern.test(text))

const UNPRINTABLE = /[^\n -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u

/** The plainest style, from `wanted` on, that can carry the text. */
export function styleFor(text: string, wanted: ScalarStyle, { inFlow, isKey }: ScalarPlace): ScalarStyle {
  if (wanted === '"' || UNPRINTABLE.test(text) || text.includes(' \n')) return '"'
  if (wanted === '|') return inFlow || isKey || text === '' || text.endsWith(' ') ? '"' : '|'
  if (text.includes('\n ')) return '"'
  const hasMarks = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[-?](?: |$))|\n|:(?: |$)| #| $/.test(text)
  return wanted === "'" || hasMarks || (inFlow && /[,?[\]{}:]/.test(text)) ? "'" : ''
}

const ESCAPES: Readonly<Record<string, string>> = {
  '\0': '0',
  '\x07': 'a',
  '\b': 'b',
  '\t': 't',
  '\n': 'n',
  '\v': 'v',
  '\f': 'f',
  '\r': 'r',
  '\x1b': 'e',
  '"': '"',
  '\\': '\\',
  '\x85': 'N',
  '\xa0': '_',
  '\u2028': 'L',
  '\u2029': 'P',
}

function escaped(character: string): string {
  if (!'"\\\n'.includes(character) && !UNPRINTABLE.test(character)) return character
  const code = hexEscape(character)
  return `\\${ESCAPES[character] ?? code.charAt(1) + code.slice(2).toUpperCase()}`
}

export function writeLiteral(page: Page, text: string, indent: number, step: number): void {
  const keeps = text === '\n' || text.endsWith('\n\n')
  page.put(`|${/^[ \n]/.test(text) ? step : ''}${keeps ? '+' : text.endsWith('\n') ? '' : '-'}`)
  for (const line of text.replace(/\n$/, '').split('\n')) {
    page.put(line === '' ? '\n' : `\n${' '.repeat(indent)}${line}`)
  }
}

export function writeFolded(page: Page, text: string, style: ScalarStyle, place: ScalarPlace): void {
  page.put(style)
  for (const { 0: run, index } of text.matchAll(/ +|\n+|[^ \n]+/g)) {
    const inner = index > 0 && index + 1 < text.length
    const folds = run[0] === ' ' && inner && !place.isKey && page.column > page.width && (run === ' ' || style === '"')
    if (folds) {
      page.newLine(place.indent)
      if (run.length > 1) page.put(`\\${run.slice(1)}`)
    } else if (style === '"') page.put(run.replace(/./gsu, escaped))
    else if (run[0] === '\n') page.put(`${run}\n${' '.repeat(place.indent)}`)
    else page.put(style === "'" ? run.replaceAll("'", "''") : run)
  }
  page.put(style)
}
