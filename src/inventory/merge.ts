import type { Raw, RawDict, Variables } from '../core/value.ts'
import { WORTH_SHARING } from '../core/versions.ts'
import { DictView } from '../core/views.ts'

// A variable is merged anew for each host, and at each read.
const merges = new WeakMap<RawDict, WeakMap<RawDict, RawDict>>()

/** `hash_behaviour: merge`: dictionaries are merged at every depth, and anything else is replaced. */
export function mergeRaw(under: Raw | undefined, over: Raw): Raw {
  if (!(under instanceof Map && over instanceof Map)) return over
  const known = merges.get(under)?.get(over)
  if (known) return known
  const both = new Map<Raw, Raw>(under)
  for (const [key, value] of over) both.set(key, mergeRaw(both.get(key), value))
  if (both.size >= WORTH_SHARING) merges.set(under, (merges.get(under) ?? new WeakMap()).set(over, both))
  return both
}

type HashBehaviour = 'replace' | 'merge'

/** With `merge`, dictionaries of the same name are combined at every depth. Otherwise the later one replaces. */
export function combineLayers(layers: readonly Variables[], hashBehaviour: HashBehaviour): Variables {
  const combined = new Layers(layers, hashBehaviour)
  return layers.some(({ size }) => size >= WORTH_SHARING) ? combined : new Map(combined)
}

/** Looks into its layers at each read, so that a large one is not copied for every host. */
class Layers extends DictView<string, Raw> {
  readonly #layers: readonly Variables[]
  readonly #merges: boolean

  constructor(layers: readonly Variables[], hashBehaviour: HashBehaviour) {
    super()
    this.#layers = layers.filter(({ size }) => size > 0)
    this.#merges = hashBehaviour === 'merge'
  }

  override get size(): number {
    return this.#names().size
  }

  override has(name: string): boolean {
    return this.#layers.some((layer) => layer.has(name))
  }

  override get(name: string): Raw | undefined {
    let found: Raw | undefined
    for (const layer of this.#layers) {
      const value = layer.get(name)
      if (value !== undefined) found = this.#merges ? mergeRaw(found, value) : value
    }
    return found
  }

  override keys(): MapIterator<string> {
    return this.#names().keys()
  }

  #names(): Set<string> {
    return new Set(this.#layers.flatMap((layer) => [...layer.keys()]))
  }
}
