import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { numeric } from '../../python/objects.ts'
import { toText, truthy, typeName } from '../../python/text.ts'
import { attributeOf, Group } from '../runtime/access.ts'
import { asText, flag } from '../runtime/convert.ts'
import { bare, type Routines, takes } from '../runtime/routine.ts'
import { isUndefined, Undefined, UndefinedError } from '../runtime/undefined.ts'

const withDefault = takes('default_value? boolean?', (value: Value, fallback = '', orFalsy) =>
  isUndefined(value) || (flag(orFalsy) && !truthy(value)) ? fallback : value,
)

export const GENERAL_FILTERS: Routines = {
  default: withDefault,
  d: withDefault,
  mandatory: takes('msg?', (value, message = null) => {
    if (!(value instanceof Undefined)) return value
    // Not an UndefinedError, which a `default` further on would swallow.
    const { at, hint, missing } = new UndefinedError(value)
    throw new MusterError(message === null ? `"${missing}" is mandatory, and is undefined` : toText(message), {
      at,
      hint,
    })
  }),
  ternary: takes('true_val false_val none_val?', (value, yes, no, ifNone = null) => {
    if (value === null && ifNone !== null) return ifNone
    return truthy(value) ? yes : no
  }),
  bool: bare((value) => (typeof value === 'string' ? /^(yes|on|true|1)$/i.test(value) : numeric(value) === 1)),
  string: bare(toText),
  type_debug: bare((value) =>
    value instanceof Undefined ? 'UndefinedMarker' : value instanceof Group ? 'GroupTuple' : typeName(value),
  ),
  attr: takes('name', (value, name, { site }) => {
    const found = attributeOf(value, asText(name))
    return found === undefined
      ? new Undefined({ site, missing: name, message: `there is no attribute "${name}"` })
      : found
  }),
}
