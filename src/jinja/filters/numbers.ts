import { MusterError } from '../../core/errors.ts'
import { Float, type Value } from '../../core/value.ts'
import { divideHalfEven, floatDigits, roundFloat } from '../../python/decimal.ts'
import { type Integer, integer, numeric } from '../../python/objects.ts'
import { compare } from '../../python/order.ts'
import { toText } from '../../python/text.ts'
import { TimeDelta } from '../../python/timedelta.ts'
import { asInteger, asReal, asText, flag, oneOf, optional, wrongType } from '../runtime/convert.ts'
import { negate } from '../runtime/operators.ts'
import { bare, type Routines, takes } from '../runtime/routine.ts'

const PREFIXES: Readonly<Record<string, number>> = { b: 2, o: 8, x: 16 }

/** Python's `int(text, base)`. */
export function parseInteger(text: string, base = 10): Integer | undefined {
  const [, sign, body = ''] = /^([-+]?)([\da-z]+(?:_[\da-z]+)*)$/.exec(text.trim().toLowerCase()) ?? []
  const prefixed = body[0] === '0' ? PREFIXES[body.charAt(1)] : undefined
  const radix = base || prefixed || 10
  const digits = [...(prefixed === radix ? body.slice(2) : body).replaceAll('_', '')].map((digit) =>
    Number.parseInt(digit, radix),
  )
  if (digits.length === 0 || digits.length > 4300 || digits.some(Number.isNaN)) return undefined
  const size = digits.reduce((total, digit) => total * BigInt(radix) + BigInt(digit), 0n)
  return integer(sign === '-' ? -size : size)
}

/** Python's `float(value)`. */
export function parseReal(value: Value): number | undefined {
  if (typeof value !== 'string') return numeric(value) === undefined ? undefined : Number(numeric(value))
  const text = value
    .trim()
    .toLowerCase()
    .replace(/(?<=\d)_(?=\d)/g, '')
  if (/^[-+]?(inf|infinity|nan)$/.test(text)) return Number(text.replace(/inf.*/, 'Infinity'))
  return /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/.test(text) ? Number(text) : undefined
}

const realOf = (value: Value) => parseReal(value) ?? wrongType('a number', value)

function toInteger(value: Value, base: number): Integer | undefined {
  const exact =
    typeof value === 'string' ? parseInteger(value, base) : value instanceof Float ? undefined : numeric(value)
  if (exact !== undefined) return exact
  const real = parseReal(value)
  return real !== undefined && Number.isFinite(real) ? integer(BigInt(Math.trunc(real))) : undefined
}

function round(value: Value, places: number, method: 'common' | 'ceil' | 'floor'): Value {
  if (method !== 'common') return new Float(Math[method](asReal(value) * 10 ** places) / 10 ** places + 0)
  if (value instanceof Float) return new Float(roundFloat(value.value, places))
  const whole = BigInt(numeric(value) ?? asReal(value))
  const unit = 10n ** BigInt(Math.min(Math.max(0, -places), 50_000))
  return integer(divideHalfEven(whole, unit) * unit)
}

function real(result: number): Float {
  if (Number.isFinite(result)) return new Float(result)
  throw new MusterError('the result is not a real number that a float can hold')
}

const SIZE_LETTERS = 'BKMGTPEZY'
const SIZE_WORDS = ['', 'kilo', 'mega', 'giga', 'tera', 'peta', 'exa', 'zetta', 'yotta']
const fixed = (value: number, places: number) => (value < 0 ? '-' : '') + floatDigits(Math.abs(value), 'f', places)

function humanReadable(size: number, bits: boolean, unit: string | undefined): string {
  const fits = (letter: string, power: number) =>
    unit === undefined ? size >= 1024 ** power : letter === unit.toUpperCase()
  const power = Math.max(0, [...SIZE_LETTERS].findLastIndex(fits))
  const name = bits ? 'bits' : 'Bytes'
  return `${fixed(size / 1024 ** power, 2)} ${power === 0 ? name : `${SIZE_LETTERS[power]}${name[0]}`}`
}

function humanToBytes(text: string, defaultUnit: string | undefined, bits: boolean): Integer {
  const [, amount, written] = /^(\d*\.?\d+)\s*([A-Za-z]+)?\s*$/.exec(text) ?? []
  const unit = written ?? defaultUnit ?? 'B'
  const power = SIZE_LETTERS.indexOf(unit.charAt(0).toUpperCase())
  const [letter, word] = bits ? ['b', 'bit'] : ['B', 'byte']
  const known =
    unit.length === 1 ||
    (power > 0 && unit === SIZE_LETTERS.charAt(power) + letter) ||
    unit.toLowerCase() === SIZE_WORDS[power] + word
  if (amount && power >= 0 && known) return integer(BigInt(roundFloat(Number(amount) * 1024 ** power, 0)))
  throw new MusterError(`"${text}" is not a size in ${word}s`, {
    hint: `Write a number and a unit, as in 10M or 1.5 G${letter}.`,
  })
}

function fileSize(size: number, binary: boolean): string {
  const base = binary ? 1024 : 1000
  if (size < base) return size === 1 ? '1 Byte' : `${Math.trunc(size)} Bytes`
  const power = [...SIZE_LETTERS].findLastIndex((_, index) => size >= base ** index)
  return `${fixed(size / base ** power, 1)} ${binary ? `${SIZE_LETTERS[power]}iB` : `${SIZE_LETTERS[power]}B`.replace('K', 'k')}`
}

export const NUMBER_FILTERS: Routines = {
  int: takes('default? base?', (value, fallback, base = 10, { site }) => {
    const parsed = toInteger(value, asInteger(base)) ?? fallback
    if (parsed === undefined) site.scope.surroundings.tookForZero?.(value)
    return parsed === undefined ? 0 : parsed
  }),
  float: takes('default?', (value, fallback = new Float(0)) => {
    const parsed = parseReal(value)
    return parsed === undefined ? fallback : new Float(parsed)
  }),
  abs: bare((value) => {
    const opposite = negate(value)
    return compare(opposite, value instanceof TimeDelta ? new TimeDelta(0n) : 0) > 0 ? opposite : negate(opposite)
  }),
  round: takes('precision? method?', (value, places = 0, method = 'common') =>
    round(value, asInteger(places), oneOf('method', method, ['common', 'ceil', 'floor'])),
  ),
  pow: takes('y', (value, power) => real(asReal(value) ** asReal(power))),
  root: takes('base?', (value, base = 2) =>
    real(asReal(base) === 2 ? Math.sqrt(asReal(value)) : asReal(value) ** (1 / asReal(base))),
  ),
  log: takes('base?', (value, base = new Float(Math.E)) =>
    real(asReal(base) === 10 ? Math.log10(asReal(value)) : Math.log(asReal(value)) / Math.log(asReal(base))),
  ),
  human_readable: takes('isbits? unit?', (value, bits, unit) =>
    humanReadable(asReal(value), flag(bits), optional(unit, asText)),
  ),
  human_to_bytes: takes('default_unit? isbits?', (value, unit, bits) =>
    humanToBytes(toText(value), optional(unit, asText), flag(bits)),
  ),
  filesizeformat: takes('binary?', (value, binary) => fileSize(realOf(value), flag(binary))),
}
