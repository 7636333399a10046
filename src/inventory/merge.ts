import type { Raw } from '../core/value.ts'

/** `hash_behaviour: merge`: dictionaries are merged at every depth, and anything else is replaced. */
export function mergeRaw(under: Raw | undefined, over: Raw): Raw {
  if (!(under instanceof Map && over instanceof Map)) return over
  const both = new Map<Raw, Raw>(under)
  for (const [key, value] of over) both.set(key, mergeRaw(both.get(key), value))
  return both
}
