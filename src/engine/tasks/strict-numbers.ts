import { MusterError } from '../../core/errors.ts'
import { asNumber, type Raw, Template, type Value } from '../../core/value.ts'
import { resolve } from '../../jinja/index.ts'
import type { Scope } from '../../jinja/scope.ts'
import type { Param } from '../../modules/sdk/params.ts'
import { repr } from '../../python/text.ts'

/** `"{{ n | int }}"` makes 0 of an empty variable. Where that would decide a count or a size, it is an error. */
export function refuseAccidentalZero(param: Param<unknown>, name: string, raw: Raw, value: Value, scope: Scope): void {
  const zero = zeroIn(param, name, value)
  if (zero === undefined) return
  const misread: Value[] = []
  resolve(raw, { ...scope, surroundings: { ...scope.surroundings, tookForZero: (each) => misread.push(each) } })
  const [first] = misread
  if (first === undefined) return
  throw new MusterError(`${zero} is 0 only because ${repr(first)} is no number`, {
    at: raw instanceof Template ? raw.at : undefined,
    hint: 'Check the variable. If you do mean 0 for such a value, write "int(0)".',
  })
}

/** The name of a strict parameter, at any depth, whose value is 0. */
function zeroIn({ declaration }: Param<unknown>, name: string, value: Value): string | undefined {
  const { strict, item, fields } = declaration
  if (strict) return asNumber(value) === 0 ? name : undefined
  if (item && Array.isArray(value)) return value.map((each) => zeroIn(item, name, each)).find(Boolean)
  if (!fields || !(value instanceof Map)) return undefined
  return Object.entries(fields)
    .map(([key, field]) => zeroIn(field, key, value.get(key) ?? null))
    .find(Boolean)
}
