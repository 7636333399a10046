import { MusterError } from '../../core/errors.ts'
import { asBoolean, type Value } from '../../core/value.ts'
import { toText } from '../../python/text.ts'
import { parseKeyValues } from '../../words/key-value.ts'
import { parseInteger } from '../filters/numbers.ts'
import type { Call, Routine } from '../runtime/routine.ts'

/** Its input is the terms, and its options arrive as the call's named arguments. */
export type Lookup = Routine<Value[], Value[]>
export type Lookups = Readonly<Record<string, Lookup>>

/** For lookups whose terms may carry options, as in `port section=web`. Runs `each` once for a term, with them. */
export function withTermOptions(each: Routine<string, Value[]>): Lookup {
  return (terms, call) =>
    terms.flatMap((term) => {
      const { pairs, rest } = parseKeyValues(toText(term), { literal: true })
      const options = [...pairs].flatMap(([name, value]) => (typeof value === 'string' ? [[name, value] as const] : []))
      return each(typeof rest === 'string' ? rest.trim() : '', withOptions(call, options))
    })
}

export const withOptions = (call: Call, options: Iterable<readonly [string, Value]>): Call => ({
  ...call,
  kwargs: new Map([...call.kwargs, ...options]),
})

/** An option may be written as text. */
export function switchOption(value: Value | undefined, fallback: boolean): boolean {
  const on = value === undefined || value === null ? fallback : asBoolean(value)
  if (on === undefined) throw new MusterError(`expected true or false, but got "${toText(value ?? null)}"`)
  return on
}

export function integerOption(value: Value): number {
  const parsed = parseInteger(toText(value), 0)
  if (parsed === undefined) throw new MusterError(`expected an integer, but got "${toText(value)}"`)
  return Number(parsed)
}
