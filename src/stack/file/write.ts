import { Document, Pair, Scalar, YAMLMap, YAMLSeq } from 'yaml'
import type { Position } from '../../core/errors.ts'
import { Float, Opaque, type Raw, Sealed, Template } from '../../core/value.ts'
import { layouts } from '../../yaml/positions.ts'

/** Part of a playbook that is being written. `undefined` properties are left out. */
export type Written = Raw | undefined | readonly Written[] | Map<Raw, Written> | { readonly [key: string]: Written }

const origins = new WeakMap<object, Position>()

/** Says which line of the stack file a part of the expansion stands for. */
export function from<Part extends object>(at: Position | undefined, part: Part): Part {
  if (at) origins.set(part, at)
  return part
}

/** The playbook as the loader would have read it, but with the stack file's positions, so that errors point there. */
export function asData(written: Written, around: Position): Raw {
  const at = positionOf(written, around)
  // With a length of its own, the place is not taken for the start of the template's text.
  if (written instanceof Template)
    return written.at ? written : new Template(written.text, { ...at, length: at.length ?? 1 })
  if (written instanceof Opaque) return written.toString()
  if (typeof written !== 'object' || written === null || written instanceof Float || written instanceof Sealed) {
    return written ?? null
  }
  const isList = Array.isArray(written)
  const entries = isList ? [...written.entries()] : entriesOf(written)
  const keys = entries.map(([key]) => (isList ? key : asData(key, at)) as Raw)
  const values = entries.map(([, value]) => asData(value, at))
  const data = isList ? values : new Map(keys.map((key, index) => [key, values[index] ?? null]))
  const positions = new Map(keys.map((key, index) => [key, positionOf(entries[index]?.[1], at)]))
  layouts.set(data, { at, keys: positions, values: positions })
  return data
}

function positionOf(written: Written, around: Position): Position {
  if (typeof written !== 'object' || written === null) return around
  return origins.get(written) ?? (written instanceof Template ? written.at : undefined) ?? around
}

const entriesOf = (written: object): [Written, Written][] =>
  (written instanceof Map ? [...written] : Object.entries(written)).filter(([, value]) => value !== undefined)

export function writePlaybook(plays: readonly Written[]): string {
  const document = new Document(nodeOf(plays), { version: '1.1', aliasDuplicateObjects: false })
  return document.toString({ lineWidth: 0, directives: false })
}

function nodeOf(written: Written): unknown {
  if (written instanceof Template) return written.text
  if (written instanceof Float) return Object.assign(new Scalar(written.value), { minFractionDigits: 1 })
  if (written instanceof Opaque) return written.toString()
  // Text that only looks like a template must stay text.
  if (typeof written === 'string' && /\{[{%#]/.test(written)) {
    return Object.assign(new Scalar(written), { tag: '!unsafe' })
  }
  if (typeof written !== 'object' || written === null) return written
  if (Array.isArray(written)) return Object.assign(new YAMLSeq(), { items: written.map(nodeOf) })
  // Not a Map, which YAML 1.1 would write as a list.
  const map = new YAMLMap()
  map.items = entriesOf(written).map(([key, value]) => new Pair(nodeOf(key), nodeOf(value)))
  return map
}

export const jinja = (expression: string) => new Template(`{{ ${expression} }}`)

/** What `jinja` was given. */
export const expressionIn = ({ text }: Template): string => `(${text.slice(3, -3)})`
