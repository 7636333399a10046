import { type Raw, Sealed, Template, type Value } from '../../core/value.ts'
import { growthOf } from '../../core/versions.ts'
import { PyObject, Tuple } from '../../python/objects.ts'
import { isLazy } from './lazy.ts'

// Stored data never changes, so each container is walked once in its life.
const finished = new WeakMap<object, boolean>()

/** Whether stored data holds nothing that is left to work out. */
export function isFinished(raw: Raw): raw is Raw & Value {
  if (typeof raw !== 'object' || raw === null) return true
  if (raw instanceof Template || raw instanceof Sealed || isLazy(raw) || raw instanceof Tuple) return false
  if (raw instanceof PyObject) return raw.storable
  if ((!(raw instanceof Map) && !Array.isArray(raw)) || growthOf(raw)) return true
  let known = finished.get(raw)
  if (known === undefined) {
    known = raw instanceof Map ? allFinished(raw.keys()) && allFinished(raw.values()) : raw.every(isFinished)
    finished.set(raw, known)
  }
  return known
}

function allFinished(raws: Iterable<Raw>): boolean {
  for (const raw of raws) if (!isFinished(raw)) return false
  return true
}

/** It is known to be finished data, which nothing will change. */
export const isStored = (value: object): boolean => finished.get(value) ?? growthOf(value) !== undefined
