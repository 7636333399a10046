import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { formatValue } from '../../python/format-spec.ts'
import { asciiRepr } from '../../python/percent-format.ts'
import { repr, toText } from '../../python/text.ts'
import { getAttribute, getItem } from '../runtime/access.ts'
import type { Site } from '../runtime/frame.ts'

const PIECE = /\{\{|\}\}|\{([^{}!:.[]*)((?:\.\w+|\[[^\]]+\])*)(?:!([rsa]))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/g
const CONVERSIONS = { r: repr, s: toText, a: asciiRepr }

/** Python's `str.format`. */
export function braceFormat(
  format: string,
  args: readonly Value[],
  named: ReadonlyMap<Value, Value>,
  site: Site,
): string {
  let counted = 0
  let numbered = false

  function argument(name: string): Value {
    numbered ||= /^\d+$/.test(name)
    const value = name === '' ? args[counted++] : /^\d+$/.test(name) ? args[Number(name)] : named.get(name)
    if (numbered && counted > 0) throw new MusterError('a format cannot mix {} with numbered fields')
    if (value === undefined) throw new MusterError(`the format has no value for {${name}}`)
    return value
  }

  function field(
    whole: string,
    name: string | undefined,
    path: string,
    conversion?: 'r' | 's' | 'a',
    spec = '',
  ): string {
    if (name === undefined) {
      if (whole.length === 2) return whole.charAt(0)
      throw new MusterError(`the format has a stray "${whole}"`, { hint: `Write ${whole}${whole} for a brace.` })
    }
    let value = argument(name)
    for (const [, attribute, key = ''] of path.matchAll(/\.(\w+)|\[([^\]]+)\]/g)) {
      value = attribute
        ? getAttribute(value, attribute, site)
        : getItem(value, /^\d+$/.test(key) ? Number(key) : key, site)
    }
    return formatValue(conversion ? CONVERSIONS[conversion](value) : value, spec.replace(PIECE, field))
  }

  return format.replace(PIECE, field)
}
