import { Float, type Raw, Template, type Variables } from '../core/value.ts'

/** A scalar as it was written, for where a name is wanted. */
export function writtenText(raw: Raw): string {
  if (raw instanceof Template) return raw.text
  if (typeof raw === 'boolean') return raw ? 'True' : 'False'
  if (raw instanceof Float) return Number.isInteger(raw.value) ? raw.value.toFixed(1) : String(raw.value)
  return String(raw)
}

/** A dictionary, or a list of them, as variables. Nothing at all gives none; any other data gives `undefined`. */
export function variablesFrom(raw: Raw): Variables | undefined {
  if (raw === null) return new Map()
  if (Array.isArray(raw) && raw.every((part) => part instanceof Map)) {
    return variablesFrom(new Map(raw.flatMap((part) => [...part])))
  }
  if (!(raw instanceof Map)) return undefined
  // Handing back the same Map keeps its positions.
  if ([...raw.keys()].every((key) => typeof key === 'string')) return raw as Map<string, Raw>
  return new Map([...raw].map(([key, value]) => [writtenText(key), value]))
}
