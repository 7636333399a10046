import { MusterError } from '../../core/errors.ts'
import { asBoolean, asNumber, type Raw, Template, type Value } from '../../core/value.ts'
import { OMIT, resolve } from '../../jinja/index.ts'
import type { Scope } from '../../jinja/scope.ts'
import { repr, toText } from '../../python/text.ts'

/** A template that stands in front of another value, which counts if the template gives one of `givesWayOn`. */
class Overriding extends Template {
  readonly own: Template
  readonly overridden: Raw
  readonly givesWayOn: readonly Value[]

  constructor(own: Template, overridden: Raw, givesWayOn: readonly Value[]) {
    super(own.text, own.at)
    this.own = own
    this.overridden = overridden
    this.givesWayOn = givesWayOn
  }
}

/** `own`, unless it turns out to be `omit`. Only the readers below know to fall back. */
export function overriding(own: Raw, overridden: Raw | undefined, givesWayOn: readonly Value[] = [OMIT]): Raw {
  return own instanceof Template && overridden !== undefined ? new Overriding(own, overridden, givesWayOn) : own
}

function inForce(raw: Raw, scope: Scope): Value {
  if (!(raw instanceof Overriding)) return resolve(raw, scope)
  const value = inForce(raw.own, scope)
  return raw.givesWayOn.includes(value) ? inForce(raw.overridden, scope) : value
}

/** A keyword's value, or `undefined` if it is absent, null, or omitted with nothing to inherit. */
export function valueKeyword(raw: Raw | undefined, scope: Scope): Value | undefined {
  if (raw === undefined) return undefined
  const value = inForce(raw, scope)
  return value === OMIT || value === null ? undefined : value
}

/** For variables that mirror keywords, such as `ansible_user`: each reads as the value that is in force. */
export function withKeywordsInForce(scope: Scope): Scope {
  function get(name: string): Raw | undefined {
    const raw = scope.get(name)
    if (!(raw instanceof Overriding)) return raw
    try {
      return inForce(raw, scope)
    } catch (error) {
      // The template that reads it meets the same error, and may have a default for it.
      if (error instanceof MusterError) return raw
      throw error
    }
  }
  return { ...scope, get }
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
