import { MusterError } from '../core/errors.ts'
import { Float, type Value } from '../core/value.ts'
import { checkedSize, formatFloat, formatInteger, formatText, type Spec } from './format-spec.ts'
import { numeric, Tuple } from './objects.ts'
import { hexEscape, repr, toText, typeName } from './text.ts'

export const asciiRepr = (value: Value): string => repr(value).replace(/[^ -~]/gu, hexEscape)

function convert(value: Value, spec: Spec): string {
  const { type } = spec
  if ('sra'.includes(type) || (type === 'c' && typeof value === 'string')) {
    const text = type === 'r' ? repr(value) : type === 'a' ? asciiRepr(value) : toText(value)
    return formatText(text, { ...spec, fill: ' ', align: spec.align === '<' ? '<' : '>' })
  }
  const amount = numeric(value)
  if (amount === undefined || (value instanceof Float && 'oxXc'.includes(type))) {
    const hint = typeof value === 'string' ? 'Add "| int" or "| float" to turn text into a number.' : undefined
    throw new MusterError(`%${type} cannot show a value of type ${typeName(value)}`, { hint })
  }
  if ('eEfFgG'.includes(type)) return formatFloat(Number(amount), spec)
  return formatInteger(typeof amount === 'bigint' ? amount : BigInt(Math.trunc(amount)), spec)
}

const FIELD = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d+)?(?:\.(\*|\d*))?[hlL]?(.?)/gs

/** Python's `format % values`. */
export function percentFormat(format: string, values: Value): string {
  const waiting = values instanceof Tuple ? [...values] : [values]

  function next(key?: string): Value {
    const value = key === undefined ? waiting.shift() : values instanceof Map ? values.get(key) : undefined
    if (value !== undefined) return value
    throw new MusterError(`the format has no value for ${key === undefined ? 'one of its fields' : `%(${key})`}`)
  }

  const size = (written: string) => (written === '*' ? Number(numeric(next()) ?? 0) : Number(written))

  function field(whole: string, key: string | undefined, flags: string, wide = '0', exact?: string, type = ''): string {
    if (whole === '%%') return '%'
    if (!/[sradiuoxXeEfFgGc]/.test(type)) {
      throw new MusterError(`"${whole}" is not a format`, { hint: 'Write %% for a percent sign.' })
    }
    const width = size(wide)
    const precision = exact === undefined ? undefined : checkedSize(Math.max(0, size(exact)))
    const align = flags.includes('-') || width < 0 ? '<' : flags.includes('0') ? '=' : '>'
    const sign = ['+', ' '].find((flag) => flags.includes(flag))
    const layout = { fill: align === '=' ? '0' : ' ', align, width: checkedSize(Math.abs(width)) }
    return convert(next(key), { ...layout, sign, alternate: flags.includes('#'), precision, type })
  }

  const text = format.replace(FIELD, field)
  const mayGoUnused = values instanceof Map || (Array.isArray(values) && !(values instanceof Tuple))
  if (waiting.length > 0 && !mayGoUnused) {
    throw new MusterError(`the format has no field for a value of type ${typeName(next())}`)
  }
  return text
}
