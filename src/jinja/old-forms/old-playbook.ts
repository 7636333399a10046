// Where old releases and 2.20 both give a result, but not the same one. The old one is right only for a playbook
// that 2.20 cannot load, so nothing here touches any other.

import { type Raw, Template, type Value } from '../../core/value.ts'
import { parseLiteral } from '../../python/literal.ts'
import { numeric } from '../../python/objects.ts'
import type { Site } from '../runtime/frame.ts'
import type { Scope } from '../runtime/scope.ts'
import { warnOfOldForm } from './values.ts'

const isOld = ({ surroundings }: Scope) => surroundings.isOldPlaybook?.() ?? false

const LOOKS_LIKE_DATA = /^(?:[[{]|(?:True|False)$)/
const ONE_EXPRESSION = /^\s*\{\{(?:(?!\}\}).)*\}\}\s*$/s

/** `"{{ names }} + ['db']"` and `"[{% for ... %}]"` gave lists. What one expression gives, such as JSON text, is kept. */
export function textAsData(value: Value, { text, at }: Template, scope: Scope): Value {
  if (typeof value !== 'string' || !LOOKS_LIKE_DATA.test(value) || !isOld(scope) || ONE_EXPRESSION.test(text)) {
    return value
  }
  const data = parseLiteral(value.trim(), { sumsOfLists: true })
  if (data === undefined) return value
  warnOfOldForm({ scope, at }, 'text that stands for data', 'Build the value inside one {{ }}.')
  return data
}

/** In an argument, where text that looks like data may be a file's content, only a sum of lists is taken for data. */
export const sumAsList = (value: Value, template: Template, scope: Scope): Value =>
  typeof value === 'string' && /^\[.*\]\s*\+\s*\[/s.test(value) ? textAsData(value, template, scope) : value

/** `set_fact` also read four words as booleans. */
export function oldFact(value: Value, written: Raw | undefined, scope: Scope): Value {
  if (typeof value === 'string' && /^(?:true|false|yes|no)$/i.test(value) && isOld(scope)) return /^[ty]/i.test(value)
  return written instanceof Template ? textAsData(value, written, scope) : value
}

/** Python 2 put any text after any number, so `ansible_distribution_major_version >= 7` always held. */
export function python2Order(a: Value, b: Value, site: Site): [number, number] | undefined {
  const textFirst = typeof a === 'string'
  if (typeof (textFirst ? a : b) !== 'string' || numeric(textFirst ? b : a) === undefined || !isOld(site.scope)) {
    return undefined
  }
  const hint = 'As in Python 2, the text counts as the greater, whatever it says. To compare numbers, add "| int".'
  warnOfOldForm(site, 'ordering text against a number', hint)
  return textFirst ? [1, 0] : [0, 1]
}
