import type { Emit } from '../core/events.ts'
import { type Fields, Float, toDict, type Value } from '../core/value.ts'
import { dumpJson } from '../python/json.ts'
import { eventData, FORMAT_VERSION } from './event-data.ts'
import { inert } from './inert.ts'

/** Python writes NaN and Infinity, which no JSON parser takes. */
function finite(value: Value): Value {
  if (value instanceof Float && !Number.isFinite(value.value)) return null
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, finite(item)]))
  return Array.isArray(value) ? value.map(finite) : value
}

export function jsonText(fields: Fields, indent?: number): string {
  const separators: [string, string] = [',', indent ? ': ' : ':']
  return inert(
    dumpJson(finite(toDict({ version: FORMAT_VERSION, ...fields })), { indent, separators, ensureAscii: false }),
  )
}

/** One event a line. */
export function jsonReporter(print: (line: string) => void): Emit {
  return (event) => print(jsonText({ time: new Date().toISOString(), ...eventData(event) }))
}
