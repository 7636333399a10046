import { isAlias, isMap, isScalar, type ParsedNode, type Scalar as ScalarNode, type YAMLMap, type YAMLSeq } from 'yaml'
import { MusterError, type Position, type Problem } from '../core/errors.ts'
import { authored, type Raw, type RawDict, type Scalar, Sealed } from '../core/value.ts'
import type { Vault } from '../vault/vault.ts'
import { type Layout, layouts, writtenScalars } from './positions.ts'
import { taggedScalar } from './scalars.ts'
import { type Syntax, unquotedTemplate } from './syntax.ts'
import { writtenText } from './variables.ts'

const ALIAS_LIMIT = 1_000_000
const DEPTH_LIMIT = 200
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
  readonly #syntax: Syntax
  readonly #reading: Reading
  readonly #anchors = new Map<string, { value: Raw; size: number }>()
  /** Aliases share their anchor's data, but whoever walks the result pays for each use. */
  #written = 0
  #aliased = 0

  constructor(syntax: Syntax, reading: Reading) {
    this.#syntax = syntax
    this.#reading = reading
  }

  build(node: ParsedNode | null, live = this.#reading.authored, depth = 0): Raw {
    if (node === null) return null
    if (depth > DEPTH_LIMIT) throw this.#error(node, `this is nested deeper than the limit of ${DEPTH_LIMIT} levels`)
    if (isAlias(node)) return this.#alias(node, node.source)
    const before = this.#written++ + this.#aliased
    const templated = live && node.tag !== '!unsafe'
    const value = isScalar(node) ? this.#scalar(node, templated) : this.#collection(node, templated, depth + 1)
    if (node.anchor) this.#anchors.set(node.anchor, { value, size: this.#written + this.#aliased - before })
    return value
  }

  #alias(node: ParsedNode, name: string): Raw {
    const anchor = this.#anchors.get(name)
    if (!anchor) {
      throw this.#error(node, 'this alias has no anchor before it', 'Put text that starts with * in quotes.')
    }
    this.#aliased += anchor.size
    if (this.#aliased <= ALIAS_LIMIT) return anchor.value
    throw this.#error(node, `aliases expand to more than the limit of ${ALIAS_LIMIT.toLocaleString('en')} values`)
  }

  #scalar(node: ScalarNode.Parsed, live: boolean): Raw {
    const { tag, type, source } = node
    // A block that ends the file without a line end has none in its value.
    const unended = type?.startsWith('BLOCK') && this.#syntax.text[node.range[1] - 1] !== '\n'
    const text = unended ? source.replace(/\n$/, '') : source
    if (tag === '!vault' && this.#reading.authored) return this.#sealed(text, this.#place(node))
    const implicit = tag === undefined || tag === '!' || (tag === '!unsafe' && this.#reading.authored)
    const untagged = () => (type === 'PLAIN' ? this.#reading.plain(text) : text)
    const value = implicit ? untagged() : taggedScalar(tag.replace(STANDARD_TAG, ''), text)
    if (value === undefined) throw this.#badTag(node)
    return live && typeof value === 'string' ? authored(value, this.#place(node)) : value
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

  #collection(node: YAMLMap.Parsed | YAMLSeq.Parsed, live: boolean, depth: number): Raw {
    if (node.tag !== undefined && !COLLECTION_TAGS.has(node.tag)) throw this.#badTag(node)
    const layout: Layout = { at: this.#place(node), keys: new Map(), values: new Map() }
    const value = isMap(node) ? this.#dictionary(node, layout, live, depth) : this.#list(node, layout, live, depth)
    if (this.#reading.authored) layouts.set(value, layout)
    return value instanceof Map && node.tag === `${STANDARD_TAG}set` ? [...value.keys()] : value
  }

  #list(node: YAMLSeq.Parsed, layout: Layout, live: boolean, depth: number): Raw[] {
    return node.items.map((item, index) => {
      layout.values.set(index, this.#place(item))
      return this.build(item, live, depth)
    })
  }

  #dictionary(node: YAMLMap.Parsed, layout: Layout, live: boolean, depth: number): RawDict {
    const own: RawDict = new Map()
    const merged: RawDict = new Map()
    for (const pair of node.items) {
      if (isScalar(pair.key) && pair.key.type === 'PLAIN' && pair.key.source === '<<') {
        this.#merge(this.build(pair.value, live, depth), pair.key, merged, layout, own)
        continue
      }
      const key = this.#key(pair.key, node, live, depth)
      const at = this.#place(pair.key ?? node)
      if (own.has(key)) this.#reading.warn?.(duplicateKey(key, at, layout.keys.get(key)))
      own.set(key, this.build(pair.value, live, depth))
      layout.keys.set(key, at)
      layout.values.set(key, pair.value ? this.#place(pair.value) : at)
    }
    return merged.size === 0 ? own : new Map([...merged, ...own])
  }

  #key(node: ParsedNode | null, parent: ParsedNode, live: boolean, depth: number): Raw {
    const key = this.build(node, live, depth)
    if (!(key instanceof Map || Array.isArray(key))) return key
    if (this.#syntax.text.startsWith('{{', parent.range[0])) throw unquotedTemplate(this.#place(parent))
    throw this.#error(node ?? parent, 'a key cannot be a list or a dictionary', 'Put the key in quotes.')
  }

  /** Within one `<<` list the first dictionary wins; a later `<<` wins over an earlier one. */
  #merge(value: Raw, node: ParsedNode, merged: RawDict, layout: Layout, own: RawDict): void {
    for (const source of Array.isArray(value) ? value.toReversed() : [value]) {
      if (!(source instanceof Map)) throw this.#error(node, '<< takes a dictionary or a list of dictionaries')
      const from = layouts.get(source)
      for (const [key, item] of source) {
        merged.set(key, item)
        if (own.has(key)) continue
        layout.keys.set(key, from?.keys.get(key) ?? layout.at)
        layout.values.set(key, from?.values.get(key) ?? layout.at)
      }
    }
  }

  /** A scalar's place is that of its text, inside any quotes and below any `|` or `>`. */
  #place(node: ParsedNode): Position {
    const [start, end] = node.range
    const { text, locate } = this.#syntax
    if (!isScalar(node)) return locate(start)
    const quote = node.type?.startsWith('QUOTE') ? 1 : 0
    const header = node.type?.startsWith('BLOCK') ? /^.*\n\s*(?=\S)/.exec(text.slice(start, end))?.[0].length : 0
    const [from, to] = [start + quote + (header ?? 0), end - quote]
    const at = locate(from, to)
    if (text.slice(from, to) !== node.source) writtenScalars.set(at, text.slice(from, to))
    return at
  }

  #badTag(node: ParsedNode): MusterError {
    const message = node.tag?.startsWith(STANDARD_TAG)
      ? `this value cannot be read as ${node.tag.replace(STANDARD_TAG, '!!')}`
      : 'this value has a YAML tag that is not known'
    return this.#error(
      node,
      message,
      'Put text that starts with ! in quotes. Ansible adds the tags !vault and !unsafe.',
    )
  }

  #error(node: ParsedNode, message: string, hint?: string): MusterError {
    return new MusterError(message, { at: this.#place(node), hint })
  }
}

function duplicateKey(key: Raw, at: Position, earlier: Position | undefined): Problem {
  return {
    severity: 'warning',
    message: `the key "${writtenText(key)}" is given twice, and the last value is used`,
    at,
    hint: `Remove this one or the one on line ${earlier?.line}.`,
  }
}
