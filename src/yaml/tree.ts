import { LineCounter, type Scalar } from 'yaml'
import type { Position } from '../core/errors.ts'
import { writtenScalars } from './positions.ts'

/** `absent` is the value of a key that has no colon after it. */
export type Kind = 'absent' | 'alias' | 'dictionary' | 'list' | Scalar.Type
const KINDS: readonly Kind[] = [
  'absent',
  'alias',
  'dictionary',
  'list',
  'PLAIN',
  'QUOTE_SINGLE',
  'QUOTE_DOUBLE',
  'BLOCK_LITERAL',
  'BLOCK_FOLDED',
]

/** A node's number in its tree. They count from 1. */
export type Node = number

/** Nodes that follow one another. It is empty while `first` is 0. */
export interface Siblings {
  first: Node
  last: Node
}

export const noSiblings = (): Siblings => ({ first: 0, last: 0 })

const [KIND, START, END, FIRST_CHILD, NEXT, WIDTH] = [0, 1, 2, 3, 4, 5]
const NODES_IN_A_PAGE = 256

/** The nodes of a YAML text, whose scalars are all still text. Each is five numbers, as a file may have millions. */
export class Tree {
  readonly text: string
  readonly lines = new LineCounter()
  readonly tags = new Map<Node, string>()
  readonly anchors = new Map<Node, string>()
  readonly #file: string
  readonly #pages: Uint32Array[] = []
  /** Only those that differ from what is written, through indentation, folding or escapes. */
  readonly #sources = new Map<Node, string>()
  #count = 0

  constructor(text: string, file: string) {
    this.text = text
    this.#file = file
  }

  /** A dictionary's children are its keys and values in turn. */
  add(kind: Kind, start: number, end: number, children?: Siblings): Node {
    const node = ++this.#count
    if (node >= this.#pages.length * NODES_IN_A_PAGE) this.#pages.push(new Uint32Array(NODES_IN_A_PAGE * WIDTH))
    this.#write(node, KIND, KINDS.indexOf(kind))
    this.#write(node, START, start)
    this.#write(node, END, end)
    this.#write(node, FIRST_CHILD, children?.first ?? 0)
    return node
  }

  /** Adds a scalar with its text, or an alias with its name. */
  addText(kind: Kind, start: number, end: number, source: string): Node {
    const node = this.add(kind, start, end)
    // Text that was put together from pieces holds on to each of them. Its copy is in one piece.
    if (source !== this.source(node)) this.#sources.set(node, structuredClone(source))
    return node
  }

  append(siblings: Siblings, node: Node): void {
    if (siblings.first === 0) siblings.first = node
    else this.#write(siblings.last, NEXT, node)
    siblings.last = node
  }

  kind(node: Node): Kind {
    return KINDS[this.#read(node, KIND)] ?? 'absent'
  }

  start(node: Node): number {
    return this.#read(node, START)
  }

  end(node: Node): number {
    return this.#read(node, END)
  }

  source(node: Node): string {
    return this.#sources.get(node) ?? this.text.slice(...this.#textRange(node))
  }

  children(node: Node): Node[] {
    const children: Node[] = []
    for (let child = this.#read(node, FIRST_CHILD); child !== 0; child = this.#read(child, NEXT)) children.push(child)
    return children
  }

  keys(dictionary: Node): Node[] {
    return this.children(dictionary).filter((_, index) => index % 2 === 0)
  }

  valueFor(key: Node): Node {
    return this.#read(key, NEXT)
  }

  locate(start: number, end?: number): Position {
    const { line, col } = this.lines.linePos(start)
    const length = end === undefined ? undefined : Math.max(1, end - start)
    return { file: this.#file, line: line || 1, column: col || 1, length }
  }

  place(node: Node): Position {
    if (['alias', 'dictionary', 'list'].includes(this.kind(node))) return this.locate(this.start(node))
    const range = this.#textRange(node)
    const at = this.locate(...range)
    if (this.#sources.has(node)) writtenScalars.set(at, this.text.slice(...range))
    return at
  }

  /** A scalar's text is inside any quotes and below any `|` or `>`, and an alias's name is after its star. */
  #textRange(node: Node): [number, number] {
    const [kind, start, end] = [this.kind(node), this.start(node), this.end(node)]
    if (kind === 'PLAIN') return [start, end]
    if (kind === 'alias') return [start + 1, end]
    if (kind.startsWith('QUOTE')) return [start + 1, end - 1]
    return [start + (/^.*\n\s*(?=\S)/.exec(this.text.slice(start, end))?.[0].length ?? 0), end]
  }

  #read(node: Node, cell: number): number {
    return this.#pages[Math.floor(node / NODES_IN_A_PAGE)]?.[(node % NODES_IN_A_PAGE) * WIDTH + cell] ?? 0
  }

  #write(node: Node, cell: number, value: number): void {
    const page = this.#pages[Math.floor(node / NODES_IN_A_PAGE)]
    if (page) page[(node % NODES_IN_A_PAGE) * WIDTH + cell] = value
  }
}
