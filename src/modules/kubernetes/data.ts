// Reading kubeconfigs and the API's replies, in which anything may be missing.
import type { Value } from '../../core/value.ts'

type Maybe = Value | undefined

export const at = (value: Maybe, ...keys: string[]): Maybe =>
  keys.reduce<Maybe>((inner, key) => (inner instanceof Map ? inner.get(key) : undefined), value)

export function textAt(value: Maybe, ...keys: string[]): string | undefined {
  const found = at(value, ...keys)
  return typeof found === 'string' && found !== '' ? found : undefined
}

export function listAt(value: Maybe, ...keys: string[]): Value[] {
  const found = at(value, ...keys)
  return Array.isArray(found) ? found : []
}

/** A copy that lacks what a path such as `spec.containers[0].env` or `metadata.labels[a.b/c]` leads to. */
export function without(value: Value, path: string): Value {
  const [, bracketed, bare, rest = ''] = /^\.?(?:\[([^\]]*)\]|([^.[]+))(.*)$/.exec(path) ?? []
  const step = bracketed ?? bare
  const inner = (key: Value, item: Value) => (String(key) !== step ? [item] : rest ? [without(item, rest)] : [])
  if (Array.isArray(value)) return value.flatMap((item, index) => inner(index, item))
  if (!(value instanceof Map)) return value
  return new Map([...value].flatMap(([key, item]) => inner(key, item).map((kept) => [key, kept] as const)))
}
