import { heedNowAndThen } from '../computing/heed.ts'
import { Float, Opaque, type Value } from '../core/value.ts'
import { numeric, PyObject, Tuple } from './objects.ts'

/** Python's `str()`. */
export function toText(value: Value): string {
  if (typeof value === 'string') return value
  return value instanceof Opaque ? value.toString() : repr(value)
}

export function repr(value: Value): string {
  heedNowAndThen()
  if (typeof value === 'string') return quoted(value)
  if (typeof value === 'boolean') return value ? 'True' : 'False'
  if (value === null) return 'None'
  if (value instanceof Float) return floatText(value.value)
  if (value instanceof Tuple) return `(${value.map(repr).join(', ')}${value.length === 1 ? ',' : ''})`
  if (Array.isArray(value)) return `[${value.map(repr).join(', ')}]`
  if (value instanceof Map) return `{${[...value].map(([key, item]) => `${repr(key)}: ${repr(item)}`).join(', ')}}`
  return value instanceof PyObject ? value.repr() : value.toString()
}

const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\' }

function quoted(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'"
  const body = text.replace(/[\\'"]|(?! )[\p{C}\p{Z}]/gu, (character) => {
    if (character === '"' || character === "'") return character === quote ? `\\${quote}` : character
    return SHORT_ESCAPES[character] ?? hexEscape(character)
  })
  return quote + body + quote
}

export function hexEscape(character: string): string {
  const code = character.codePointAt(0) ?? 0
  const [letter, width] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8]
  return `\\${letter}${code.toString(16).padStart(width, '0')}`
}

export function floatText(value: number): string {
  if (Number.isNaN(value)) return 'nan'
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf'
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0'
  const size = Math.abs(value)
  if (size >= 1e16 || size < 1e-4) return value.toExponential().replace(/e([+-])(\d)$/, 'e$10$2')
  return Number.isInteger(value) ? `${value}.0` : String(value)
}

export function typeName(value: Value): string {
  if (typeof value === 'string') return 'str'
  if (typeof value === 'boolean') return 'bool'
  if (typeof value !== 'object') return 'int'
  if (value === null) return 'NoneType'
  if (value instanceof Float) return 'float'
  if (value instanceof Opaque) return value.typeName
  if (value instanceof Map) return 'dict'
  return value instanceof Tuple ? 'tuple' : 'list'
}

export function truthy(value: Value): boolean {
  if (typeof value !== 'object' || value === null) return Boolean(value)
  if (Array.isArray(value)) return value.length > 0
  if (value instanceof Map) return value.size > 0
  if (value instanceof Float) return value.value !== 0
  return value instanceof PyObject ? value.truthy() : true
}

export function equal(a: Value, b: Value): boolean {
  heedNowAndThen()
  if (typeof a === 'string' && typeof b === 'string') return a === b
  if (a instanceof PyObject) return a.equals(b)
  if (b instanceof PyObject) return b.equals(a)
  if (a === b) return true
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length || a instanceof Tuple !== b instanceof Tuple) return false
    return a.every((item, index) => equal(item, b[index] ?? null))
  }
  if (a instanceof Map) {
    if (!(b instanceof Map) || a.size !== b.size) return false
    for (const [key, item] of a) {
      const other = b.get(keyIn(b, key))
      if (other === undefined || !equal(item, other)) return false
    }
    return true
  }
  const [x, y] = [numeric(a), numeric(b)]
  return x !== undefined && y !== undefined && x <= y && x >= y
}

/** The key under which `dict` holds `key`, or would: Python takes 1, 1.0 and True for one key, and tuples by content. */
export function keyIn(dict: ReadonlyMap<Value, Value>, key: Value): Value {
  if (typeof key === 'string' || dict.has(key)) return key
  if (typeof key === 'number' && key !== 0 && key !== 1) return key
  for (const held of dict.keys()) if (equal(held, key)) return held
  return key
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: Python ends a line at each of these
const LINE = /([^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*)(\r\n|.|$)/gs

/** Python's `str.splitlines()`. */
export function splitLines(text: string, keepEnds = false): string[] {
  const lines: string[] = []
  for (const [whole, line = ''] of text.matchAll(LINE)) if (whole !== '') lines.push(keepEnds ? whole : line)
  return lines
}

const SURROGATE = /[\ud800-\udfff]/

/** Text as Python indexes it, by code point. Text that needs no splitting stands for itself. */
export const characters = (text: string): string | string[] => (SURROGATE.test(text) ? [...text] : text)

/** Orders by code point, where JavaScript's `<` goes by UTF-16 unit. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0
  if (SURROGATE.test(a) || SURROGATE.test(b)) return Buffer.compare(Buffer.from(a), Buffer.from(b))
  return a < b ? -1 : 1
}
