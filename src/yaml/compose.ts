// The library's tokens and nodes take a hundred times the room of their text. So while it parses, the items that it
// has finished are taken from it, composed apart and packed into a Tree. It never holds more than a few pages of text.

import { Composer, CST, isAlias, isMap, isScalar, Lexer, type ParsedNode, Parser, type YAMLError } from 'yaml'
import { type Node, noSiblings, type Siblings, type Tree } from './tree.ts'

export const DEPTH_LIMIT = 200
const LEXEMES_IN_A_BATCH = 1024
/** The parser may still add to so many of a collection's last items. */
const OPEN_ITEMS = 2

const OPTIONS = {
  schema: 'failsafe',
  uniqueKeys: false,
  resolveKnownTags: false,
  strict: false,
  keepSourceTokens: true,
} as const

type Collection = CST.BlockMap | CST.BlockSequence | CST.FlowCollection

export interface Composed {
  readonly documents: readonly { readonly start: number; readonly contents: Node }[]
  /** The first in the text. If there is one, the documents are not whole. */
  readonly error: YAMLError | undefined
}

/** Parses the tree's text into it. */
export function compose(tree: Tree, lexemesInABatch = LEXEMES_IN_A_BATCH): Composed {
  const packed = new WeakMap<CST.Token, Siblings>()
  /** How many items stay in a collection because they hold a mistake. Only the first is told, so later ones are dropped. */
  const faulty = new WeakMap<CST.Token, number>()
  let error: YAMLError | undefined

  function note(errors: readonly YAMLError[]): void {
    for (const each of errors) if (!error || each.pos[0] < error.pos[0]) error = each
  }

  /** What is left of a collection starts with the last item that was packed, which gives the next one its context. */
  function packItems(collection: ParsedNode | null, token: CST.Token | undefined, depth: number): Siblings {
    const earlier = token && packed.get(token)
    const siblings = earlier ?? noSiblings()
    const items = collection && 'items' in collection && depth <= DEPTH_LIMIT ? collection.items : []
    for (const item of items.slice(earlier ? 1 : 0)) {
      for (const part of 'key' in item ? [item.key, item.value] : [item]) tree.append(siblings, pack(part, depth + 1))
    }
    return siblings
  }

  function pack(parsed: ParsedNode | null, depth: number): Node {
    if (parsed === null) return tree.add('absent', 0, 0)
    const [start, end] = parsed.range
    if (isAlias(parsed)) return tree.addText('alias', start, end, parsed.source)
    const node = isScalar(parsed)
      ? tree.addText(parsed.type ?? 'PLAIN', start, end, parsed.source)
      : tree.add(isMap(parsed) ? 'dictionary' : 'list', start, end, packItems(parsed, parsed.srcToken, depth))
    if (parsed.tag !== undefined) tree.tags.set(node, parsed.tag)
    if (parsed.anchor) tree.anchors.set(node, parsed.anchor)
    return node
  }

  function packFinished(open: Collection): void {
    const items: CST.CollectionItem[] = open.items
    const kept = faulty.get(open)
    if (kept !== undefined) {
      items.splice(kept, items.length - kept - OPEN_ITEMS)
      return
    }
    const last = items.findLastIndex(({ sep, value }, index) => index < items.length - OPEN_ITEMS && (sep || value))
    const context = items[last]
    if (!context || last === 0) return
    const [batch] = composeApart({ ...open, items: items.slice(0, last + 1) } as Collection)
    if (batch?.errors.length === 0) {
      packed.set(open, packItems(batch.contents, open, 0))
      items.splice(0, last + 1, { ...context, start: context.start.filter(({ type }) => type !== 'comma') })
    } else faulty.set(open, last + 1)
  }

  function* tokens(): Generator<CST.Token> {
    const parser = new Parser(tree.lines.addNewLine)
    // A batch would not know the tags that a directive declares.
    const batchSize = /^%TAG/m.test(tree.text) ? Number.POSITIVE_INFINITY : lexemesInABatch
    let count = 0
    tree.lines.addNewLine(0)
    for (const lexeme of new Lexer().lex(tree.text)) {
      yield* parser.next(lexeme)
      if (++count % batchSize === 0) for (const open of parser.stack) if (CST.isCollection(open)) packFinished(open)
    }
    yield* parser.end()
  }

  const composer = new Composer(OPTIONS)
  const documents = Array.from(composer.compose(tokens()), ({ errors, range, contents }) => {
    note(errors)
    return { start: range[0], contents: pack(error ? null : contents, 0) }
  })
  note(composer.streamInfo().errors)
  return { documents, error }
}

/** As a document of its own. */
function composeApart(collection: Collection) {
  const parser = new Parser()
  const isFlow = collection.type === 'flow-collection'
  parser.stack.push({ type: 'document', offset: 0, start: [] }, isFlow ? { ...collection, end: [] } : collection)
  const closing = isFlow ? parser.next(collection.start.source === '{' ? '}' : ']') : []
  return new Composer(OPTIONS).compose([...closing, ...parser.end()])
}
