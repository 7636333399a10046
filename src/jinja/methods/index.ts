import { entryOf } from '../../core/entry-of.ts'
import { MusterError } from '../../core/errors.ts'
import { Float, type Value } from '../../core/value.ts'
import { DateTime } from '../../python/datetime.ts'
import { Tuple } from '../../python/objects.ts'
import { TimeDelta } from '../../python/timedelta.ts'
import { Bytes } from '../runtime/bytes.ts'
import { Callable, type Routines } from '../runtime/routine.ts'
import { calling } from '../runtime/secrecy.ts'
import { DICT_CHANGES, DICT_METHODS, LIST_CHANGES, LIST_METHODS } from './containers.ts'
import { BYTES_METHODS, DATE_METHODS, FLOAT_METHODS, INTEGER_METHODS, TIMEDELTA_METHODS } from './scalars.ts'
import { TEXT_METHODS } from './text.ts'

/** Whether a method of this name changes its list or dictionary in place. */
export const isMutator = (name: string): boolean =>
  Object.hasOwn(LIST_CHANGES, name) || Object.hasOwn(DICT_CHANGES, name)

function bound<Owner extends Value>(owner: Owner, methods: Routines<Owner>, name: string): Callable | undefined {
  const method = entryOf(methods, name)
  if (!method) return undefined
  return new Callable(name, (call) => {
    if (call.site.frame.run.mutates || !isMutator(name)) return calling(name, owner, call, () => method(owner, call))
    // The template was not seen to mutate, so it holds the stored variables themselves.
    throw new MusterError(`${name} cannot be called by a computed name`, { hint: `Write ".${name}(...)".` })
  })
}

export function methodOf(value: Value, name: string): Callable | undefined {
  if (value instanceof Map) return bound(value, DICT_METHODS, name) ?? bound(value, DICT_CHANGES, name)
  if (typeof value === 'string') return bound(value, TEXT_METHODS, name)
  if (value instanceof Tuple) return bound(value, LIST_METHODS, name)
  if (Array.isArray(value)) return bound(value, LIST_METHODS, name) ?? bound(value, LIST_CHANGES, name)
  if (typeof value === 'number' || typeof value === 'bigint') return bound(BigInt(value), INTEGER_METHODS, name)
  if (value instanceof Float) return bound(value, FLOAT_METHODS, name)
  if (value instanceof DateTime) return bound(value, DATE_METHODS, name)
  if (value instanceof TimeDelta) return bound(value, TIMEDELTA_METHODS, name)
  return value instanceof Bytes ? bound(value, BYTES_METHODS, name) : undefined
}
