import { heedNowAndThen } from '../computing/heed.ts'
import { MusterError } from '../core/errors.ts'
import { type Dict, Float, Opaque, type Value } from '../core/value.ts'
import { integer } from './objects.ts'
import { sortedBy } from './order.ts'
import { floatText, typeName } from './text.ts'

const DEEPEST = 1000
const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?/y
const WORDS: readonly (readonly [string, Value])[] = [
  ['true', true],
  ['false', false],
  ['null', null],
  ['NaN', new Float(Number.NaN)],
  ['Infinity', new Float(Infinity)],
  ['-Infinity', new Float(-Infinity)],
]

/** Unlike `JSON.parse`, keeps 2.0 apart from 2, big integers exact and keys in their order. */
export function parseJson(text: string): Value {
  let at = 0

  function fail(wanted: string): never {
    const lines = text.slice(0, at).split('\n')
    const column = (lines.at(-1)?.length ?? 0) + 1
    throw new MusterError(`Not valid JSON: expected ${wanted} at line ${lines.length}, column ${column}`)
  }

  function peek(): string | undefined {
    while (text[at] === ' ' || text[at] === '\n' || text[at] === '\t' || text[at] === '\r') at++
    return text[at]
  }

  function take(character: string): boolean {
    if (peek() !== character) return false
    at++
    return true
  }

  function string(): string {
    if (peek() !== '"') fail('text in double quotes')
    let end = at + 1
    while (end < text.length && text[end] !== '"') end += text[end] === '\\' ? 2 : 1
    try {
      const parsed: string = JSON.parse(text.slice(at, end + 1))
      at = end + 1
      return parsed
    } catch {
      return fail('closed text with valid escapes')
    }
  }

  function members(close: string, member: () => void): void {
    if (take(close)) return
    do member()
    while (take(','))
    if (!take(close)) fail(`"," or "${close}"`)
  }

  function value(depth: number): Value {
    heedNowAndThen()
    if (depth > DEEPEST) fail(`no more than ${DEEPEST} levels of nesting`)
    if (peek() === '"') return string()
    if (take('[')) {
      const list: Value[] = []
      members(']', () => list.push(value(depth + 1)))
      return list
    }
    if (take('{')) {
      const dict: Dict = new Map()
      members('}', () => dict.set(string(), take(':') ? value(depth + 1) : fail('":"')))
      return dict
    }
    NUMBER.lastIndex = at
    const number = NUMBER.exec(text)
    if (number) {
      at = NUMBER.lastIndex
      return number[1] || number[2] ? new Float(Number(number[0])) : integer(BigInt(number[0]))
    }
    const [word, meaning] = WORDS.find(([word]) => text.startsWith(word, at)) ?? fail('a value')
    at += word.length
    return meaning
  }

  const parsed = value(0)
  return peek() === undefined ? parsed : fail('the end')
}

export interface JsonStyle {
  readonly indent?: number | string | undefined
  readonly sortKeys?: boolean | undefined
  /** On by default, as in Python. */
  readonly ensureAscii?: boolean | undefined
  readonly separators?: readonly [item: string, key: string] | undefined
}

export const unicodeEscape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`

/** Python's `json.dumps`. */
export function dumpJson(value: Value, { indent, sortKeys, ensureAscii = true, separators }: JsonStyle = {}): string {
  const step = typeof indent === 'number' ? ' '.repeat(Math.max(indent, 0)) : indent
  const [comma, colon] = separators ?? [step === undefined ? ', ' : ',', ': ']

  function string(text: string): string {
    const written = JSON.stringify(text)
    return ensureAscii ? written.replace(/[\x7f-\uffff]/g, unicodeEscape) : written
  }

  function key(name: Value): string {
    if (Array.isArray(name) || name instanceof Map) throw new MusterError(`A ${typeName(name)} cannot be a JSON key`)
    return typeof name === 'string' || name instanceof Opaque ? write(name, '') : `"${write(name, '')}"`
  }

  function write(item: Value, margin: string): string {
    heedNowAndThen()
    if (typeof item === 'string') return string(item)
    if (typeof item !== 'object' || item === null) return String(item)
    if (item instanceof Float) return Number.isFinite(item.value) ? floatText(item.value) : String(item.value)
    if (item instanceof Opaque) return string(item.toJSON())
    const inner = step === undefined ? '' : margin + step
    const enclose = (parts: string[]) => (parts.length > 0 ? inner + parts.join(comma + inner) + margin : '')
    if (Array.isArray(item)) return `[${enclose(item.map((member) => write(member, inner)))}]`
    const entries = sortKeys
      ? sortedBy(item, ([name]) => (typeof name === 'string' ? name : write(name, '')))
      : [...item]
    return `{${enclose(entries.map(([name, member]) => key(name) + colon + write(member, inner)))}}`
  }

  return write(value, step === undefined ? '' : '\n')
}
