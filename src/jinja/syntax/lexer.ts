import { messageOf } from '../../core/errors.ts'
import { decodeEscapes } from '../../python/escapes.ts'
import { escapeRegex } from '../../python/regex.ts'
import type { Dialect } from './dialect.ts'
import { TemplateSyntaxError } from './source.ts'
import type { Span } from './tree.ts'

export interface Token extends Span {
  readonly kind: 'text' | '{{' | '}}' | '{%' | '%}' | 'name' | 'string' | 'integer' | 'float' | 'operator' | 'end'
  /** For text and strings, what they stand for; otherwise as written. */
  readonly text: string
}

const DIGITS = String.raw`\d+(?:_\d+)*`
const SPACE = /\s*/y
const WORDS: readonly (readonly [Token['kind'], RegExp])[] = [
  ['name', /[\p{ID_Start}_]\p{ID_Continue}*/uy],
  // After a dot, digits are an index: `pairs.0.1`.
  ['float', new RegExp(String.raw`(?<!\.)${DIGITS}(?:(?:\.${DIGITS})?e[-+]?${DIGITS}|\.${DIGITS})`, 'iy')],
  ['integer', /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy],
  ['string', /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/sy],
  ['operator', /\/\/|\*\*|[=!<>]=|[-+*/%~[\](){}<>=.:|,]/y],
]

const BORROWED: ReadonlyMap<string, string> = new Map([
  ['&', 'Write "and".'],
  ['!', 'Write "not".'],
  ['?', 'Write "A if CONDITION else B".'],
  ['$', 'A variable is written by its name alone.'],
])

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(text)
}

function unexpected(text: string, at: number): TemplateSyntaxError {
  const character = String.fromCodePoint(text.codePointAt(at) ?? 0)
  const message = /["']/.test(character) ? 'this quote is never closed' : `unexpected "${character}"`
  return new TemplateSyntaxError(message, { start: at, end: at + 1 }, BORROWED.get(character))
}

function readWord(text: string, start: number, literalBackslashes: boolean): Token {
  for (const [kind, pattern] of WORDS) {
    const word = matchAt(pattern, text, start)?.[0]
    if (word === undefined) continue
    const span = { start, end: start + word.length }
    if (kind !== 'string') return { kind, text: word, ...span }
    const body = word.slice(1, -1).replace(/\r\n?/g, '\n')
    try {
      return { kind, text: literalBackslashes ? body : decodeEscapes(body), ...span }
    } catch (error) {
      throw new TemplateSyntaxError(messageOf(error), span, 'Write \\\\ for a backslash.')
    }
  }
  throw unexpected(text, start)
}

/** Adds the tokens of an expression or tag, up to `closer` outside brackets or the end of the text. Gives that place. */
function readCode(text: string, from: number, tokens: Token[], literalBackslashes: boolean, closer?: RegExp): number {
  let open = 0
  for (let at = from; ; ) {
    at += matchAt(SPACE, text, at)?.[0].length ?? 0
    if (at >= text.length || (closer && open <= 0 && matchAt(closer, text, at))) return at
    const token = readWord(text, at, literalBackslashes)
    if (token.kind === 'operator') open += '([{'.includes(token.text) ? 1 : ')]}'.includes(token.text) ? -1 : 0
    tokens.push(token)
    at = token.end
  }
}

export function lexExpression(text: string): Token[] {
  const tokens: Token[] = []
  readCode(text, 0, tokens, false)
  return tokens
}

function buildPatterns(dialect: Dialect) {
  const { variableStart, variableEnd, blockStart, blockEnd, commentStart, commentEnd } = dialect
  const starts = [variableStart, blockStart, commentStart].sort((a, b) => b.length - a.length)
  const ending = (end: string, trim = dialect.trimBlocks) =>
    String.raw`(?:\+${escapeRegex(end)}|-${escapeRegex(end)}\s*|${escapeRegex(end)}${trim ? String.raw`(?:\r\n?|\n)?` : ''})`
  return {
    opener: new RegExp(`(${starts.map(escapeRegex).join('|')})([-+]?)`, 'g'),
    variableEnd: new RegExp(String.raw`-${escapeRegex(variableEnd)}\s*|${escapeRegex(variableEnd)}`, 'y'),
    blockEnd: new RegExp(ending(blockEnd), 'y'),
    commentEnd: new RegExp(ending(commentEnd), 'g'),
    raw: new RegExp(String.raw`\s*raw\s*${ending(blockEnd, false)}`, 'y'),
    rawEnd: new RegExp(String.raw`${escapeRegex(blockStart)}([-+]?)\s*endraw\s*${ending(blockEnd)}`, 'g'),
  }
}

const patternsByDialect = new WeakMap<Dialect, ReturnType<typeof buildPatterns>>()

export function lexTemplate(whole: string, from: number, dialect: Dialect): Token[] {
  const patterns = patternsByDialect.get(dialect) ?? buildPatterns(dialect)
  patternsByDialect.set(dialect, patterns)
  const text = dialect.keepTrailingNewline ? whole : whole.replace(/(?:\r\n?|\n)$/, '')
  const tokens: Token[] = []

  /** `sign` is that of the tag that follows. */
  function addText(start: number, end: number, sign: string | undefined, beforeBlock: boolean): void {
    let piece = text.slice(start, end)
    if (sign === '-') piece = piece.trimEnd()
    else if (sign !== '+' && beforeBlock && dialect.lstripBlocks) {
      const lineStart = piece.lastIndexOf('\n') + 1
      const startsLine = lineStart > 0 || start === from || text[start - 1] === '\n'
      if (startsLine && piece.slice(lineStart).trim() === '') piece = piece.slice(0, lineStart)
    }
    if (piece) tokens.push({ kind: 'text', text: piece.replace(/\r\n?|\n/g, dialect.newlineSequence), start, end })
  }

  /** Reads what the opener at `span` opens, and gives the place after it. */
  function readTag(opener: string, span: Span): number {
    function closing(pattern: RegExp, at: number, wanted: string): RegExpExecArray {
      const found = matchAt(pattern, text, at)
      if (found) return found
      const hint = `End it with ${wanted}, and check the brackets inside. Text between {% raw %} and {% endraw %} is left alone.`
      throw new TemplateSyntaxError(`this ${opener} is never closed`, span, hint)
    }
    const after = (found: RegExpExecArray) => found.index + found[0].length

    if (opener === dialect.commentStart) return after(closing(patterns.commentEnd, span.end, dialect.commentEnd))
    const isBlock = opener === dialect.blockStart
    const raw = isBlock && matchAt(patterns.raw, text, span.end)
    if (raw) {
      const end = closing(patterns.rawEnd, after(raw), 'endraw')
      addText(after(raw), end.index, end[1], true)
      return after(end)
    }
    tokens.push({ kind: isBlock ? '{%' : '{{', text: opener, ...span })
    const [closer, written] = isBlock
      ? [patterns.blockEnd, dialect.blockEnd]
      : [patterns.variableEnd, dialect.variableEnd]
    const end = closing(
      closer,
      readCode(text, span.end, tokens, !isBlock && dialect.literalBackslashes, closer),
      written,
    )
    tokens.push({
      kind: isBlock ? '%}' : '}}',
      text: written,
      start: end.index,
      end: end.index + end[0].trimEnd().length,
    })
    return after(end)
  }

  let at = from
  for (let found = matchAt(patterns.opener, text, at); found; found = matchAt(patterns.opener, text, at)) {
    const [written, opener = '', sign] = found
    addText(at, found.index, sign, opener !== dialect.variableStart)
    at = readTag(opener, { start: found.index, end: found.index + written.length })
  }
  addText(at, text.length, undefined, false)
  return tokens
}
