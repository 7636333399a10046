import { MusterError, type Position } from '../core/errors.ts'
import { authored, type Template } from '../core/value.ts'
import { decodeEscapes } from '../python/escapes.ts'
import { positionWithin } from '../yaml/positions.ts'

export interface KeyValueOptions {
  readonly at?: Position | undefined
  /** The text is a command line, in which only a few keys, such as `chdir=`, are arguments. */
  readonly freeForm?: boolean | undefined
  /** The text is data, so no part of it becomes a template. */
  readonly literal?: boolean | undefined
}

export interface KeyValues {
  readonly pairs: Map<string, string | Template>
  /** What is left when the pairs are taken out, with its spacing. */
  readonly rest: string | Template | undefined
  /** Where each key stands, if `at` was given. */
  readonly positions: Map<string, Position>
}

const COMMAND_KEYS = new Set([
  'chdir',
  'creates',
  'executable',
  'removes',
  'stdin',
  'stdin_add_newline',
  'strip_empty_ends',
  'warn',
])

/** Splits `a=1 b="{{ two words }}"`. This comes before templating, so a variable's value can never add a key. */
export function parseKeyValues(text: string, { at, freeForm, literal }: KeyValueOptions = {}): KeyValues {
  const pairs: KeyValues['pairs'] = new Map()
  const positions: KeyValues['positions'] = new Map()
  const mark = (part: string, start: number, end: number) =>
    literal ? part : authored(part, positionWithin(at, text, start, end))
  const left: Word[] = []
  for (const word of wordsOfLine(text, { at, literal })) {
    const { start, equals, end } = word
    const key = equals === undefined ? undefined : text.slice(start, equals).trim()
    if (equals === undefined || key === undefined || (freeForm && !COMMAND_KEYS.has(key))) {
      left.push(word)
      continue
    }
    const value = unescaped(text.slice(equals + 1, end)).trim()
    const margin = /^(['"]).*(?<!\\)\1$/s.test(value) ? 1 : 0
    pairs.set(key, mark(value.slice(margin, value.length - margin), equals + 1 + margin, end - margin))
    const position = positionWithin(at, text, start, equals)
    if (position) positions.set(key, position)
  }
  const [first] = left
  const rest = first && joinWords(text, left)
  return { pairs, positions, rest: first && rest ? mark(rest, first.start, first.start + rest.length) : undefined }
}

export interface Word {
  readonly start: number
  readonly end: number
  /** The first `=` that is neither escaped nor inside Jinja. */
  readonly equals: number | undefined
  readonly spaceAfter: string
}

// A backslash on its own continues the line.
const SPACE = /(?:[ \n]|(?<![^ \n])\\(?![^ \n]))*/y

/** Finds the words: spaces and line ends divide them, except inside quotes and Jinja. */
export function wordsOfLine(text: string, { at, literal }: KeyValueOptions = {}): Word[] {
  const spaceAt = (index: number) => {
    SPACE.lastIndex = index
    return SPACE.exec(text)?.[0] ?? ''
  }
  const unclosed = (opener: string, index: number, hint: string) =>
    new MusterError(`this ${opener} is never closed`, {
      at: positionWithin(at, text, index, index + opener.length),
      hint,
    })
  const words: Word[] = []
  let index = spaceAt(0).length
  while (index < text.length) {
    const start = index
    let equals: number | undefined
    let quoteAt: number | undefined
    while (index < text.length && (quoteAt !== undefined || !' \n'.includes(text.charAt(index)))) {
      const opener = text.slice(index, index + 2)
      const closer = literal ? undefined : CLOSERS.get(opener)
      if (closer) {
        const end = endOfJinja(text, index + 2, closer)
        if (end === undefined) {
          throw unclosed(opener, index, `Add ${closer}, or write {{ '${opener}' }} to get the text.`)
        }
        index = end
        continue
      }
      const character = text[index - 1] === '\\' ? '' : text[index]
      if (character === '=' && index > start) equals ??= index
      else if (quoteAt !== undefined) quoteAt = character === text[quoteAt] ? undefined : quoteAt
      else if (character === '"' || character === "'") quoteAt = index
      index++
    }
    if (quoteAt !== undefined) {
      throw unclosed(text.charAt(quoteAt), quoteAt, 'Close the quote, or give the arguments as a YAML dictionary.')
    }
    const space = spaceAt(index)
    words.push({ start, end: index, equals, spaceAfter: space.replace(/\\ *\n?/g, '') })
    index += space.length
  }
  return words
}

const CLOSERS = new Map([
  ['{{', '}}'],
  ['{%', '%}'],
  ['{#', '#}'],
])

/** The index after the closer, passing over any that stand in string literals. */
function endOfJinja(text: string, from: number, closer: string): number | undefined {
  let quote: string | undefined
  for (let index = from; index < text.length && closer !== '#}'; index++) {
    const character = text[index]
    if (character === '\\') index++
    else if (quote) quote = character === quote ? undefined : quote
    else if (character === '"' || character === "'") quote = character
    else if (text.startsWith(closer, index)) return index + 2
  }
  const first = text.indexOf(closer, from)
  return first < 0 ? undefined : first + 2
}

function joinWords(text: string, words: readonly Word[]): string {
  const parts = words.map(({ start, end, equals, spaceAfter }) => {
    const word = text.slice(start, end)
    const escapesEquals = equals === undefined && word.includes('\\=')
    return (escapesEquals ? unescaped(word).replaceAll('\\=', '=') : word) + spaceAfter
  })
  const last = parts.pop() ?? ''
  return parts.join('') + (last.endsWith(' ') ? last.trimEnd() : last)
}

/** Fewer than in Python: `\1` stays as it is, for regular expressions. */
const ESCAPE = /\\(?:U00(?:0[\dA-Fa-f]|10)[\dA-Fa-f]{4}|u[\dA-Fa-f]{4}|x[\dA-Fa-f]{2}|[\\'"abfnrtv])/g

const unescaped = (text: string) => text.replace(ESCAPE, decodeEscapes)
