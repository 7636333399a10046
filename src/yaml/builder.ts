import { MusterError, type Position, type Problem } from '../core/errors.ts'
import { holdsJinja, type Raw, type RawDict, type Scalar, Sealed, Template } from '../core/value.ts'
import type { Vault } from '../vault/vault.ts'
import { DEPTH_LIMIT } from './compose.ts'
import { LayoutInTree } from './layout.ts'
import { layouts } from './positions.ts'
import { taggedScalar } from './scalars.ts'
import { unquotedTemplate } from './syntax.ts'
import type { Node, Tree } from './tree.ts'
import { writtenText } from './variables.ts'

const ALIAS_LIMIT = 1_000_000
const MOST_SHARED_KEYS = 1000
const STANDARD_TAG = 'tag:yaml.org,2002:'
const COLLECTION_TAGS = new Set(['!', '!unsafe', ...['map', 'seq', 'set', 'omap'].map((name) => STANDARD_TAG + name)])

export interface Reading {
  readonly plain: (text: string) => Scalar
  /** The user wrote it, so Jinja in it is live and `!vault` is understood. */
  readonly authored: boolean
  readonly vault?: Vault | undefined
  readonly warn?: ((problem: Problem) => void) | undefined
}

/** Turns one document's nodes into data. */
export class Builder {
  readonly #tree: Tree
  readonly #reading: Reading
  readonly #anchors = new Map<string, { value: Raw; size: number }>()
  /** Records repeat their keys, which are then stored once. */
  readonly #sharedKeys = new Map<string, string>()
  /** Aliases share their anchor's data, but whoever walks the result pays for each use. */
  #written = 0
  #aliased = 0

  constructor(tree: Tree, reading: Reading) {
    this.#tree = tree
    this.#reading = reading
  }

  build(node: Node, live = this.#reading.authored, depth = 0): Raw {
    const tree = this.#tree
    const kind = tree.kind(node)
    if (kind === 'absent') return null
    if (depth > DEPTH_LIMIT) throw this.#error(node, `this is nested deeper than the limit of ${DEPTH_LIMIT} levels`)
    if (kind === 'alias') return this.#alias(node, tree.source(node))
    const before = this.#written++ + this.#aliased
    const templated = live && tree.tags.get(node) !== '!unsafe'
    const isCollection = kind === 'dictionary' || kind === 'list'
    const value = isCollection ? this.#collection(node, templated, depth + 1) : this.#scalar(node, templated)
    const anchor = tree.anchors.get(node)
    if (anchor) this.#anchors.set(anchor, { value, size: this.#written + this.#aliased - before })
    return value
  }

  #alias(node: Node, name: string): Raw {
    const anchor = this.#anchors.get(name)
    if (!anchor) {
      throw this.#error(node, 'this alias has no anchor before it', 'Put text that starts with * in quotes.')
    }
    this.#aliased += anchor.size
    if (this.#aliased <= ALIAS_LIMIT) return anchor.value
    throw this.#error(node, `aliases expand to more than the limit of ${ALIAS_LIMIT.toLocaleString('en')} values`)
  }

  #scalar(node: Node, live: boolean): Raw {
    const tree = this.#tree
    const [tag, kind, source] = [tree.tags.get(node), tree.kind(node), tree.source(node)]
    // A block that ends the file without a line end has none in its value.
    const unended = kind.startsWith('BLOCK') && tree.text[tree.end(node) - 1] !== '\n'
    const text = unended ? source.replace(/\n$/, '') : source
    if (tag === '!vault' && this.#reading.authored) return this.#sealed(text, tree.place(node))
    const implicit = tag === undefined || tag === '!' || (tag === '!unsafe' && this.#reading.authored)
    const untagged = () => (kind === 'PLAIN' ? this.#reading.plain(text) : text)
    const value = implicit ? untagged() : taggedScalar(tag.replace(STANDARD_TAG, ''), text)
    if (value === undefined) throw this.#badTag(node)
    return live && typeof value === 'string' && holdsJinja(value) ? new Template(value, tree.place(node)) : value
  }

  #sealed(envelope: string, at: Position): Sealed {
    const { vault } = this.#reading
    let opened: string | undefined
    return new Sealed(() => {
      if (!vault) throw new MusterError('a !vault value cannot be used here', { at })
      opened ??= vault.openText(envelope, at)
      return opened
    }, envelope)
  }

  #collection(node: Node, live: boolean, depth: number): Raw {
    const tag = this.#tree.tags.get(node)
    if (tag !== undefined && !COLLECTION_TAGS.has(tag)) throw this.#badTag(node)
    if (this.#tree.kind(node) === 'list') return this.#list(node, live, depth)
    const dictionary = this.#dictionary(node, live, depth)
    return tag === `${STANDARD_TAG}set` ? [...dictionary.keys()] : dictionary
  }

  #list(node: Node, live: boolean, depth: number): Raw[] {
    const list = this.#tree.children(node).map((item) => this.build(item, live, depth))
    if (this.#reading.authored) layouts.set(list, new LayoutInTree(this.#tree, node))
    return list
  }

  #dictionary(node: Node, live: boolean, depth: number): RawDict {
    const tree = this.#tree
    const own: RawDict = new Map()
    const merged: RawDict = new Map()
    const keyNodes = new Map<Raw, Node>()
    const keys = tree.keys(node).map((keyNode) => {
      const value = () => this.build(tree.valueFor(keyNode), live, depth)
      if (tree.kind(keyNode) === 'PLAIN' && tree.source(keyNode) === '<<') return this.#merge(value(), keyNode, merged)
      const key = this.#key(keyNode, node, live, depth)
      const earlier = keyNodes.get(key)
      if (earlier) this.#reading.warn?.(duplicateKey(key, tree.place(keyNode), tree.place(earlier)))
      keyNodes.set(key, keyNode)
      own.set(key, value())
      return key
    })
    const dictionary = merged.size === 0 ? own : new Map([...merged, ...own])
    if (this.#reading.authored) layouts.set(dictionary, new LayoutInTree(tree, node, keys))
    return dictionary
  }

  #key(node: Node, parent: Node, live: boolean, depth: number): Raw {
    const tree = this.#tree
    const key = this.build(node, live, depth)
    if (typeof key === 'string') return this.#shared(key)
    if (!(key instanceof Map || Array.isArray(key))) return key
    if (tree.text.startsWith('{{', tree.start(parent))) throw unquotedTemplate(tree.place(parent))
    throw this.#error(node, 'a key cannot be a list or a dictionary', 'Put the key in quotes.')
  }

  #shared(key: string): string {
    const known = this.#sharedKeys.get(key)
    if (known !== undefined) return known
    if (this.#sharedKeys.size === MOST_SHARED_KEYS) this.#sharedKeys.clear()
    this.#sharedKeys.set(key, key)
    return key
  }

  /** Within one `<<` list the first dictionary wins; a later `<<` wins over an earlier one. Gives them weakest first. */
  #merge(value: Raw, node: Node, merged: RawDict): Raw[] {
    const sources = Array.isArray(value) ? value.toReversed() : [value]
    for (const source of sources) {
      if (!(source instanceof Map)) throw this.#error(node, '<< takes a dictionary or a list of dictionaries')
      for (const [key, item] of source) merged.set(key, item)
    }
    return sources
  }

  #badTag(node: Node): MusterError {
    const tag = this.#tree.tags.get(node)
    const message = tag?.startsWith(STANDARD_TAG)
      ? `this value cannot be read as ${tag.replace(STANDARD_TAG, '!!')}`
      : 'this value has a YAML tag that is not known'
    return this.#error(
      node,
      message,
      'Put text that starts with ! in quotes. Ansible adds the tags !vault and !unsafe.',
    )
  }

  #error(node: Node, message: string, hint?: string): MusterError {
    return new MusterError(message, { at: this.#tree.place(node), hint })
  }
}

function duplicateKey(key: Raw, at: Position, earlier: Position): Problem {
  return {
    severity: 'warning',
    message: `the key "${writtenText(key)}" is given twice, and the last value is used`,
    at,
    hint: `Remove this one or the one on line ${earlier.line}.`,
  }
}
