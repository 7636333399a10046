import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { tuple } from '../../python/objects.ts'
import { percentFormat } from '../../python/percent-format.ts'
import { capitalize, center, replace, splitFromEnd, strip } from '../../python/str.ts'
import { splitLines, toText } from '../../python/text.ts'
import { wrap } from '../../python/textwrap.ts'
import { quoteWord } from '../../words/shell-words.ts'
import { checkLimit } from '../limits.ts'
import { splitText } from '../methods/text.ts'
import { asInteger, asText, flag, lengthOf, oneOf, optional } from '../runtime/convert.ts'
import { repeatText } from '../runtime/operators.ts'
import { bare, type Routines, takes } from '../runtime/routine.ts'

function indent(text: string, margin: string, first: boolean, blank: boolean): string {
  const indented = (line: string, index: number) => (index === 0 ? first : blank || line !== '')
  return splitLines(`${text}\n`)
    .map((line, index) => (indented(line, index) ? margin + line : line))
    .join('\n')
}

function truncate(text: string, length: number, midWord: boolean, end: string, leeway: number): string {
  if (length < lengthOf(end) || leeway < 0) {
    throw new MusterError('the length must cover the end mark, and the leeway cannot be negative')
  }
  if (lengthOf(text) <= length + leeway) return text
  const kept = [...text].slice(0, length - lengthOf(end)).join('')
  return (midWord ? kept : splitFromEnd(kept, ' ', 1)[0]) + end
}

const COMMENT_STYLES = {
  plain: ['', '# ', ''],
  erlang: ['', '% ', ''],
  c: ['', '// ', ''],
  cblock: ['/*', ' * ', ' */'],
  xml: ['<!--', ' - ', '-->'],
} as const

const comment = takes(
  'style? decoration? beginning? end? prefix? prefix_count? postfix? postfix_count? newline?',
  (
    value: Value,
    style = 'plain',
    decorated,
    first,
    last,
    before,
    timesBefore = 1,
    after,
    timesAfter = 1,
    lineEnd = '\n',
  ) => {
    const usual = COMMENT_STYLES[oneOf('style', style, ['plain', 'erlang', 'c', 'cblock', 'xml'])]
    const [beginning, decoration, end] = [
      asText(first ?? usual[0]),
      asText(decorated ?? usual[1]),
      asText(last ?? usual[2]),
    ]
    const [bareMark, newline] = [decoration.trimEnd(), asText(lineEnd)]
    const [prefix, postfix] = [asText(before ?? bareMark), asText(after ?? bareMark)]
    const lines = asText(value).split(newline)
    return [
      beginning && beginning + newline,
      prefix && repeatText(prefix === newline ? newline : prefix + newline, asInteger(timesBefore)),
      lines
        .map((line, index) => (line === '' && index < lines.length - 1 ? bareMark : decoration + line))
        .join(newline),
      repeatText(newline + postfix, asInteger(timesAfter)),
      end && newline + end,
    ].join('')
  },
)

export const TEXT_FILTERS: Routines = {
  upper: bare((value) => toText(value).toUpperCase()),
  lower: bare((value) => toText(value).toLowerCase()),
  capitalize: bare((value) => capitalize(toText(value))),
  title: bare((value) => toText(value).replace(/[^-\s({[<]+/g, capitalize)),
  trim: takes('chars?', (value, chars) => strip(toText(value), optional(chars, asText))),
  center: takes('width?', (value, width = 80) => {
    checkLimit('characters of generated text', asInteger(width))
    return center(toText(value), asInteger(width))
  }),
  replace: takes('old new count?', (value, old, fresh, count) =>
    replace(toText(value), toText(old), toText(fresh), optional(count, asInteger)),
  ),
  split: (value, call) => splitText(asText(value), call),
  indent: takes('width? first? blank?', (value, width = 4, first, blank) =>
    indent(
      asText(value),
      typeof width === 'string' ? width : repeatText(' ', asInteger(width)),
      flag(first),
      flag(blank),
    ),
  ),
  truncate: takes('length? killwords? end? leeway?', (value, length = 255, midWord, end = '...', leeway) =>
    truncate(asText(value), asInteger(length), flag(midWord), asText(end), optional(leeway, asInteger) ?? 5),
  ),
  wordwrap: takes(
    'width? break_long_words? wrapstring? break_on_hyphens?',
    (value, width = 79, long, joint, hyphens) => {
      const options = { width: asInteger(width), breakLongWords: flag(long, true), breakOnHyphens: flag(hyphens, true) }
      const newline = optional(joint, asText) ?? '\n'
      return splitLines(asText(value))
        .map((line) => wrap(line, options).join(newline))
        .join(newline)
    },
  ),
  wordcount: bare((value) => toText(value).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0),
  format: takes('*values **named', (value, values, named) => {
    if (values.length > 0 && named.size > 0) {
      throw new MusterError('format takes values by position or by name, not both')
    }
    return percentFormat(toText(value), named.size > 0 ? named : tuple(values))
  }),
  quote: bare((value) => quoteWord(value === null ? '' : toText(value))),
  comment,
}
