import type { Position } from '../core/errors.ts'
import type { Raw } from '../core/value.ts'
import { type Layout, layouts } from './positions.ts'
import type { Node, Tree } from './tree.ts'

/** A collection's layout, worked out when first asked for. Of most data, nobody ever asks where it stands. */
export class LayoutInTree implements Layout {
  readonly #tree: Tree
  readonly #node: Node
  readonly #keys: readonly Raw[] | undefined
  #known: Layout | undefined

  /** A dictionary gives the key of each pair as it was written, or for a `<<` the dictionaries that it brought in. */
  constructor(tree: Tree, node: Node, keys?: readonly Raw[]) {
    this.#tree = tree
    this.#node = node
    this.#keys = keys
  }

  get at(): Position {
    return this.#layout.at
  }

  get keys(): Map<Raw, Position> {
    return this.#layout.keys
  }

  get values(): Map<Raw, Position> {
    return this.#layout.values
  }

  get #layout(): Layout {
    this.#known ??= this.#keys ? ofDictionary(this.#tree, this.#node, this.#keys) : ofList(this.#tree, this.#node)
    return this.#known
  }
}

const ofList = (tree: Tree, list: Node): Layout => ({
  at: tree.place(list),
  keys: new Map(),
  values: new Map(tree.children(list).map((item, index) => [index, tree.place(item)])),
})

function ofDictionary(tree: Tree, dictionary: Node, keys: readonly Raw[]): Layout {
  const layout: Layout = { at: tree.place(dictionary), keys: new Map(), values: new Map() }
  const own = new Set<Raw>()
  for (const [index, node] of tree.keys(dictionary).entries()) {
    const key = keys[index] ?? null
    if (Array.isArray(key)) {
      for (const source of key) if (source instanceof Map) addMerged(layout, source, own)
      continue
    }
    const [at, value] = [tree.place(node), tree.valueFor(node)]
    own.add(key)
    layout.keys.set(key, at)
    layout.values.set(key, tree.kind(value) === 'absent' ? at : tree.place(value))
  }
  return layout
}

function addMerged(layout: Layout, source: ReadonlyMap<Raw, Raw>, own: ReadonlySet<Raw>): void {
  const from = layouts.get(source)
  for (const key of source.keys()) {
    if (own.has(key)) continue
    layout.keys.set(key, from?.keys.get(key) ?? layout.at)
    layout.values.set(key, from?.values.get(key) ?? layout.at)
  }
}
