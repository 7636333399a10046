import type { Value } from '../core/value.ts'
import { toText } from '../python/text.ts'
import { inert } from './inert.ts'
import { maskValue } from './mask.ts'

const LONGEST = 72
/** What an item is known by, the most telling first. */
const NAMING_KEYS = ['key', 'name', 'instance_id', 'id', 'path', 'dest', 'item']

/** A few words that tell one loop item from the next. A `loop_control.label` is shown whole. */
export function itemLabel(item: Value, labelled: boolean): string {
  const masked = maskValue(item)
  const text = labelled ? toText(masked) : brief(masked)
  return inert(text).replaceAll('\n', '\\n')
}

function brief(item: Value): string {
  const whole = toText(item)
  if (whole.length <= LONGEST) return whole
  const key = item instanceof Map ? NAMING_KEYS.find((name) => item.has(name)) : undefined
  if (item instanceof Map && key) return brief(item.get(key) ?? null)
  const text = Array.isArray(item) && item.length <= 3 ? item.map(brief).join(', ') : whole
  return text.length <= LONGEST ? text : `${text.slice(0, LONGEST - 3)}...`
}
