import { MusterError } from '../core/errors.ts'
import { Float, type Value } from '../core/value.ts'
import { DateTime } from './datetime.ts'
import { floatDigits, isNegative } from './decimal.ts'
import { numeric } from './objects.ts'
import { formatClock } from './strftime.ts'
import { characters, toText, typeName } from './text.ts'

/** How one value is laid out: the parts of Python's format specification. */
export interface Spec {
  readonly fill?: string | undefined
  readonly align?: string | undefined
  readonly sign?: string | undefined
  readonly alternate?: boolean
  readonly width?: number | undefined
  readonly grouping?: string | undefined
  readonly precision?: number | undefined
  readonly type: string
}

const WIDEST = 100_000
const BASES: Readonly<Record<string, number>> = { b: 2, o: 8, x: 16, X: 16 }

export function checkedSize(size: number): number {
  if (size <= WIDEST) return size
  throw new MusterError(`a width or precision goes past the limit of ${WIDEST.toLocaleString('en-US')}`)
}

function aligned(prefix: string, body: string, { fill = ' ', align, width = 0 }: Spec, usual: string): string {
  const room = Math.max(0, width - prefix.length - characters(body).length)
  const side = align ?? usual
  if (side === '=') return prefix + fill.repeat(room) + body
  const before = side === '>' ? room : side === '^' ? Math.floor(room / 2) : 0
  return fill.repeat(before) + prefix + body + fill.repeat(room - before)
}

export function formatText(text: string, spec: Spec): string {
  return aligned('', spec.precision === undefined ? text : [...text].slice(0, spec.precision).join(''), spec, '<')
}

function grouped(body: string, spec: Spec, least: number): string {
  const size = BASES[spec.type] ? 4 : 3
  const [, whole = '', rest = ''] = (size === 4 ? /^(.*)()$/ : /^(\d*)(.*)$/).exec(body) ?? []
  let text = rest
  for (let place = 0; place < whole.length || text.length < least; place++) {
    text = (whole.at(-1 - place) ?? '0') + (place > 0 && place % size === 0 ? spec.grouping : '') + text
  }
  return text
}

function signedNumber(negative: boolean, marker: string, digits: string, spec: Spec): string {
  const prefix = (negative ? '-' : spec.sign === '-' ? '' : (spec.sign ?? '')) + marker
  const zeroFilled = spec.fill === '0' && spec.align === '=' ? (spec.width ?? 0) - prefix.length : 0
  const body = spec.grouping ? grouped(digits, spec, zeroFilled) : digits
  const cased = (text: string) => (/[EFGX]/.test(spec.type) ? text.toUpperCase() : text)
  return aligned(cased(prefix), cased(body), spec, '>')
}

export function formatInteger(value: bigint, spec: Spec): string {
  if (spec.type === 'c') return aligned('', String.fromCodePoint(Number(value)), spec, '>')
  const base = BASES[spec.type]
  const digits = (value < 0n ? -value : value).toString(base).padStart(spec.precision ?? 0, '0')
  return signedNumber(value < 0n, base && spec.alternate ? `0${spec.type}` : '', digits, spec)
}

export function formatFloat(value: number, spec: Spec): string {
  const [size, style, unit] = spec.type === '%' ? [value * 100, 'f', '%'] : [value, spec.type.toLowerCase(), '']
  const digits = floatDigits(Math.abs(size), style === 'n' ? 'g' : style, spec.precision, spec.alternate)
  return signedNumber(isNegative(value), '', digits + unit, spec)
}

const SPEC = /^(?:(.)?([<>=^]))?([-+ ])?(#)?(0)?(\d+)?([,_])?(?:\.(\d+))?([bcdeEfFgGnosxX%]?)$/su

/** Python's `format(value, written)`. */
export function formatValue(value: Value, written: string): string {
  if (written === '') return toText(value)
  if (value instanceof DateTime) return formatClock(written, value)
  const [whole, fill, align, sign, alternate, zero, width, grouping, precision, type = ''] = SPEC.exec(written) ?? []
  const amount = numeric(value)
  const spec: Spec = {
    fill: fill ?? zero,
    align: align ?? (zero && amount !== undefined ? '=' : undefined),
    sign,
    alternate: alternate !== undefined,
    width: checkedSize(Number(width ?? 0)),
    grouping,
    precision: precision === undefined ? undefined : checkedSize(Number(precision)),
    type,
  }
  if (whole && typeof value === 'string' && /^s?$/.test(type) && !(sign || grouping || alternate || align === '=')) {
    return formatText(value, spec)
  }
  if (whole && amount !== undefined) {
    if (/[eEfFgG%]/.test(type) || (value instanceof Float && /^n?$/.test(type))) {
      return formatFloat(Number(amount), spec)
    }
    if (!(value instanceof Float) && type !== 's' && precision === undefined) return formatInteger(BigInt(amount), spec)
  }
  throw new MusterError(`the format "${written}" does not suit a value of type ${typeName(value)}`)
}
