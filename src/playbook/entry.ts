import { MusterError, type Position } from '../core/errors.ts'
import { asBoolean, type Raw, Sealed, Template } from '../core/value.ts'
import { keyPosition, positionOf, valuePosition } from '../yaml/positions.ts'
import { writtenText } from '../yaml/variables.ts'

/** One key and its value, each with its place. An item of a list is a field too, named after the list. */
export interface Field {
  readonly name: string
  readonly value: Raw
  readonly keyAt: Position
  readonly at: Position
}

/** A play, task or the like, being read. Reading a key takes it away, so whatever is left was not understood. */
export class Entry {
  readonly at: Position
  /** Every key that was looked for: the keywords that this kind of entry has. */
  readonly keywords = new Set<string>()
  /** Where the value of each keyword that has been taken stands. */
  readonly positions = new Map<string, Position>()
  readonly #fields = new Map<string, Field>()

  /** `what` names the entry in errors, as in "a task". */
  constructor({ value, at }: Pick<Field, 'value' | 'at'>, what: string) {
    if (!(value instanceof Map)) {
      const hint = isText(value) ? 'Write "key: value", with a space after the colon.' : undefined
      throw new MusterError(`${what} must be a dictionary, not ${kindOf(value)}`, { at, hint })
    }
    this.at = positionOf(value) ?? at
    for (const [key, item] of value) {
      const keyAt = keyPosition(value, key) ?? at
      this.put({ name: writtenText(key), value: item, keyAt, at: valuePosition(value, key) ?? keyAt })
    }
  }

  put(field: Field): void {
    this.#fields.set(field.name, field)
  }

  peek(name: string): Field | undefined {
    return this.#fields.get(name)
  }

  /** Takes a key that is not offered as a keyword, even if it has no value. */
  remove(name: string): Field | undefined {
    const field = this.#fields.get(name)
    this.#fields.delete(name)
    return field
  }

  /** A keyword with no value counts as absent. */
  take(name: string): Field | undefined {
    this.keywords.add(name)
    const field = this.remove(name)
    if (field) this.positions.set(name, field.at)
    return field?.value === null ? undefined : field
  }

  value(name: string): Raw | undefined {
    return this.take(name)?.value
  }

  left(): Field[] {
    return [...this.#fields.values()]
  }
}

export const isText = (raw: Raw | undefined): raw is string | Template =>
  typeof raw === 'string' || raw instanceof Template

function kindOf(raw: Raw): string {
  if (raw === null) return 'nothing'
  if (raw instanceof Map) return 'a dictionary'
  if (Array.isArray(raw)) return 'a list'
  if (raw instanceof Template) return 'a template'
  if (raw instanceof Sealed) return 'a vault value'
  return typeof raw === 'string' ? 'text' : writtenText(raw)
}

export function wrongKind({ name, value, at }: Field, wanted: string, hint?: string): MusterError {
  return new MusterError(`${name} must be ${wanted}, not ${kindOf(value)}`, { at, hint })
}

/** The items of a list. One value stands for a list of one. */
export function itemsOf(field: Field | undefined): Field[] {
  if (!field || field.value === null) return []
  const list = field.value
  if (!Array.isArray(list)) return [field]
  return list.map((value, index) => ({ ...field, value, at: valuePosition(list, index) ?? field.at }))
}

/** The items of a list and of any lists inside it, without the empty ones. */
export function leavesOf(field: Field | undefined): Field[] {
  return Array.isArray(field?.value) ? itemsOf(field).flatMap(leavesOf) : itemsOf(field)
}

/** The items of what must be a list. */
export function listOf(field: Field | undefined): Field[] {
  if (!field || field.value === null || Array.isArray(field.value)) return itemsOf(field)
  throw wrongKind(field, 'a list', 'Start each item with "- ".')
}

/** A scalar as it was written, Jinja and all. */
export function textOf(field: Field): string {
  const { value } = field
  if (value instanceof Map || Array.isArray(value) || value instanceof Sealed) throw wrongKind(field, 'text')
  return writtenText(value)
}

export function booleanOf(field: Field | undefined): boolean | undefined {
  const value = asBoolean(field?.value)
  if (field && value === undefined) throw wrongKind(field, 'true or false')
  return value
}
