// Variables and groups that the user's expressions make from what is known of a host.

import { MusterError } from '../../../core/errors.ts'
import { isReservedTag } from '../../../core/ownership.ts'
import { authored, type Value } from '../../../core/value.ts'
import { evaluate, holds, resolve } from '../../../jinja/index.ts'
import type { Scope } from '../../../jinja/scope.ts'
import { toText, typeName } from '../../../python/text.ts'
import type { Settings } from './settings.ts'

type KeyedGroup = Settings['keyed_groups'][number]

export interface Membership {
  readonly group: string
  readonly parent?: string | undefined
}

/** Gives what `work` gives. If that fails for this host, it gives nothing, or under `strict` stops the run. */
export type Attempt = <T>(setting: string, subject: string, work: () => T[]) => T[]

export const safeName = (name: string, { use_contrib_script_compatible_sanitization: old }: Settings): string =>
  name.replace(old ? /[^A-Za-z0-9_-]/gu : /^\p{Nd}|[^\p{L}\p{N}_]/gu, '_')

export function composedVariables({ compose }: Settings, scope: Scope, attempt: Attempt): Map<string, Value> {
  const entries = [...(compose ?? [])].flatMap(([key, expression]) =>
    attempt('compose', toText(key), () => [
      [toText(key), typeof expression === 'string' ? evaluate({ text: expression }, scope) : expression] as const,
    ]),
  )
  return new Map(entries)
}

/** The part of each group's name that comes from the host. */
function keysOf(value: Value, { key, separator, default_value, trailing_separator }: KeyedGroup): string[] {
  const isBlank = (each: Value) => each === null || each === ''
  if (isBlank(value)) return default_value === undefined ? [] : [default_value]
  if (typeof value === 'string') return [value]
  if (Array.isArray(value)) return value.map((each) => (isBlank(each) ? (default_value ?? '') : toText(each)))
  if (!(value instanceof Map)) {
    throw new MusterError(`${key} gives ${typeName(value)}, and groups come only from text, lists and dictionaries`, {
      hint: 'Add "| string".',
    })
  }
  const entries = [...value].filter(([name]) => !isReservedTag(toText(name)))
  return entries.map(([name, each]) => {
    if (!isBlank(each) || default_value !== undefined) {
      return toText(name) + separator + (isBlank(each) ? default_value : toText(each))
    }
    return toText(name) + (trailing_separator ? separator : '')
  })
}

function keyedMemberships(keyed: KeyedGroup, settings: Settings, scope: Scope): Membership[] {
  const { key, prefix, separator, parent_group } = keyed
  const start = prefix === '' && !settings.leading_separator ? '' : prefix + separator
  const parent = parent_group && safeName(toText(resolve(authored(parent_group), scope)), settings)
  return keysOf(evaluate({ text: key }, scope), keyed).map((each) => ({
    group: safeName(start + each, settings),
    parent,
  }))
}

export function memberships(settings: Settings, scope: Scope, attempt: Attempt): Membership[] {
  const conditional = [...(settings.groups ?? [])].flatMap(([name, condition]) =>
    attempt('groups', toText(name), () => {
      const belongs = holds(typeof condition === 'boolean' ? condition : { text: toText(condition) }, scope)
      return belongs ? [{ group: safeName(toText(name), settings) }] : []
    }),
  )
  const keyed = settings.keyed_groups.flatMap((each) =>
    attempt('keyed_groups', each.key, () => keyedMemberships(each, settings, scope)),
  )
  return [...conditional, ...keyed].filter(({ group }) => group !== '')
}
