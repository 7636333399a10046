import { MusterError } from '../core/errors.ts'
import { repr, toText } from '../core/python/text.ts'
import { asBoolean, asNumber, type Raw, Template, type Value } from '../core/value.ts'
import { OMIT, resolve } from '../jinja/index.ts'
import type { Scope } from '../jinja/scope.ts'

/** A keyword's value, or `undefined` if it is absent, null or omitted. */
export function valueKeyword(raw: Raw | undefined, scope: Scope): Value | undefined {
  if (raw === undefined) return undefined
  const value = resolve(raw, scope)
  return value === OMIT || value === null ? undefined : value
}

function typed<T>(wanted: string, read: (value: Value) => T | undefined) {
  return (name: string, raw: Raw | undefined, scope: Scope): T | undefined => {
    const value = valueKeyword(raw, scope)
    const parsed = value === undefined ? undefined : read(value)
    if (value === undefined || parsed !== undefined) return parsed
    const at = raw instanceof Template ? raw.at : undefined
    throw new MusterError(`${name} must be ${wanted}, not ${repr(value)}`, { at })
  }
}

export const booleanKeyword = typed('true or false', asBoolean)

export const numberKeyword = typed('a number', (value) =>
  asNumber(typeof value === 'string' ? value.replace(/%$/, '') : value),
)

export function textKeyword(raw: Raw | undefined, scope: Scope): string | undefined {
  const value = valueKeyword(raw, scope)
  return value === undefined ? undefined : toText(value)
}

/** One name or a list of them. */
export function namesKeyword(raw: Raw | undefined, scope: Scope): string[] {
  const flat = (value: Value): string[] => (Array.isArray(value) ? value.flatMap(flat) : [toText(value)])
  return flat(valueKeyword(raw, scope) ?? [])
}

/** A name is only a label, so one that can't be worked out is shown as it was written. */
export function label(raw: Raw | undefined, scope: Scope): string | undefined {
  try {
    return textKeyword(raw, scope)
  } catch (error) {
    if (error instanceof MusterError) return raw instanceof Template ? raw.text : undefined
    throw error
  }
}
