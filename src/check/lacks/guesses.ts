// What a name that holds variables may turn out to be.
import { type Raw, Template } from '../../core/value.ts'
import { shortName } from '../../jinja/index.ts'
import { parse } from '../../jinja/inspect.ts'
import { isLookupCall } from '../../jinja/runtime/call-lookup.ts'
import type { AnyNode, Application, CallExpr } from '../../jinja/syntax/tree.ts'
import { unlessRefused } from '../unless-refused.ts'
import { isSystemFact, type System } from './systems.ts'
import { definitionsOf, type Whereabouts } from './whereabouts.ts'

/** These stand in a text for any part, for what a user may put in place of a role's default, and for a version. */
export const [ANY, OVERRIDE, VERSION] = ['\u0001', '\u0002', '\u0003']

/** A text, or a dictionary, whose values are asked for by key or all at once. A list is its items' guesses. */
type Guess = string | ((key: string | undefined) => Guess[])

const MOST_GUESSES = 200
/** Variables may read each other in a circle, or each read the next many times. */
const [DEEPEST, MOST_READS] = [12, 2000]
const KEEPS_ITEMS = new Set([
  'list',
  'first',
  'last',
  'flatten',
  'unique',
  'sort',
  'select',
  'reject',
  'string',
  'trim',
])

const textsIn = (guesses: readonly Guess[]) => [...new Set(guesses.filter((guess) => typeof guess === 'string'))]

function joined(parts: readonly Guess[][]): string[] {
  return parts.map(textsIn).reduce(
    (starts, ends) => {
      const some = ends.length === 0 || starts.length * ends.length > MOST_GUESSES ? [ANY] : ends
      return starts.flatMap((start) => some.map((end) => start + end))
    },
    [''],
  )
}

function member(guesses: readonly Guess[], key: string | undefined): Guess[] {
  // An item of a list is one of the list's own guesses.
  return guesses.flatMap((guess) =>
    typeof guess !== 'string' ? guess(key) : key === undefined || guess === OVERRIDE ? guess : ANY,
  )
}

function firstFound(terms: readonly Guess[]): string[] {
  return terms.flatMap((term) => {
    if (typeof term === 'string') return term
    const [files, paths] = [textsIn(term('files')), textsIn(term('paths'))]
    const within = (file: string) =>
      paths.length === 0 || file.startsWith('/') ? file : paths.map((path) => `${path}/${file}`)
    return files.flatMap(within)
  })
}

function ofLookup(name: string, terms: Guess[]): Guess[] {
  if (shortName(name) === 'first_found') return firstFound(terms)
  if (shortName(name) === 'fileglob') return textsIn(terms).map((glob) => glob.replace(/[*?]/g, ANY))
  return ['items', 'list', 'flattened'].includes(shortName(name)) ? terms : [ANY]
}

const trees = new WeakMap<Template, readonly AnyNode[] | undefined>()

function treeOf(template: Template): readonly AnyNode[] | undefined {
  if (!trees.has(template))
    trees.set(
      template,
      unlessRefused(() => parse(template)),
    )
  return trees.get(template)
}

/** The texts that authored data, or a part of a template, may give on a system. */
export function guesserOn(system: System, where: Whereabouts) {
  let reads = 0

  function ofRaw(raw: Raw | undefined, depth: number): Guess[] {
    if (raw === undefined || raw === null) return []
    if (Array.isArray(raw)) return raw.flatMap((item) => ofRaw(item, depth))
    if (raw instanceof Map) return [(key) => ofRaw(key === undefined ? [...raw.values()] : raw.get(key), depth)]
    if (!(raw instanceof Template)) return [typeof raw === 'object' ? ANY : String(raw)]
    const tree = treeOf(raw)
    return tree ? ofBody(tree, depth) : [ANY]
  }

  function ofBody(nodes: readonly AnyNode[], depth: number): Guess[] {
    const parts = nodes.filter((node) => node.kind !== 'text' || node.text.trim()).map((node) => ofNode(node, depth))
    return parts.length === 1 ? parts.flat() : joined(parts)
  }

  function ofFact(name = ''): Guess[] {
    if (isSystemFact(name)) return [system[name]]
    return [/^distribution_(major_)?version$/.test(name) ? VERSION : ANY]
  }

  function ofVariable(name: string, depth: number): Guess[] {
    if (depth > DEEPEST || ++reads > MOST_READS) return [ANY]
    const loop = where.loops.get(name)
    if (loop) return ofLookup(loop.lookup ?? 'list', ofRaw(loop.source, depth + 1))
    if (name === 'role_path') return [where.role?.folder ?? ANY]
    if (name === 'playbook_dir') return [where.play.folder]
    if (name === 'ansible_facts') return [ofFact]
    const definitions = definitionsOf(name, where)
    if (definitions.length === 0) return name.startsWith('ansible_') ? ofFact(name.slice('ansible_'.length)) : [ANY]
    return [...ofRaw(definitions, depth + 1), ...(where.role?.defaults.has(name) ? [OVERRIDE] : [])]
  }

  function ofFilter({ name, input, args }: Application, depth: number): Guess[] {
    const all = (nodes: readonly AnyNode[]) => nodes.flatMap((node) => ofNode(node, depth))
    const filter = shortName(name)
    if (filter === 'default' || filter === 'd') return all([input, ...args.positional.slice(0, 1)])
    if (filter === 'ternary') return all(args.positional)
    if (filter === 'lower') return textsIn(all([input])).map((text) => text.toLowerCase())
    if (filter === 'int' && all([input]).includes(VERSION)) return [VERSION]
    return KEEPS_ITEMS.has(filter) ? all([input]) : [ANY]
  }

  function ofCall(node: CallExpr, depth: number): Guess[] {
    const { callee, args } = node
    if (callee.kind === 'attribute' && callee.name === 'lower') {
      return textsIn(ofNode(callee.input, depth)).map((text) => text.toLowerCase())
    }
    const [name, ...terms] = args.positional
    if (!isLookupCall(node) || name?.kind !== 'constant') return [ANY]
    const named = (key: string | undefined) =>
      args.named.flatMap(([each, value]) => (each === key ? ofNode(value, depth) : []))
    const given = terms.flatMap((term) => ofNode(term, depth))
    const withPaths: Guess = (key) => (key === 'files' ? [...given, ...named(key)] : named(key))
    return ofLookup(String(name.value), [...given, withPaths])
  }

  function ofNode(node: AnyNode, depth: number): Guess[] {
    const of = (part: AnyNode | undefined) => (part ? ofNode(part, depth) : [])
    switch (node.kind) {
      case 'text':
        return [node.text]
      case 'constant':
        return ofRaw(node.value, depth)
      case 'output':
        return of(node.value)
      case 'name':
        return ofVariable(node.name, depth)
      case 'list':
      case 'tuple':
        return node.items.flatMap(of)
      case 'dict':
        return [
          (key) =>
            node.pairs.flatMap(([name, value]) => (key === undefined || of(name).includes(key) ? of(value) : [])),
        ]
      case 'concat':
        return joined(node.items.map(of))
      case 'arithmetic':
        // It may join texts or lists.
        return node.operator === '+'
          ? [...joined([of(node.left), of(node.right)]), ...whole([...of(node.left), ...of(node.right)])]
          : [ANY]
      case 'conditional':
        return [...of(node.yes), ...(node.no ? of(node.no) : [''])]
      case 'if':
        return [...node.branches.map(([, body]) => body), node.otherwise].flatMap((body) => ofBody(body, depth))
      case 'attribute':
        return member(of(node.input), node.name)
      case 'item':
        return textsIn(of(node.key)).flatMap((key) =>
          member(of(node.input), isExact(key) && !/^-?\d+$/.test(key) ? key : undefined),
        )
      case 'filter':
        return ofFilter(node, depth)
      case 'call':
        return ofCall(node, depth)
      default:
        return [ANY]
    }
  }

  return {
    ofRaw: (raw: Raw | undefined) => textsIn(ofRaw(raw, 0)),
    ofNode: (node: AnyNode) => textsIn(ofNode(node, 0)),
  }
}

export const isExact = (text: string): boolean => ![ANY, OVERRIDE, VERSION].some((mark) => text.includes(mark))

const whole = (guesses: readonly Guess[]) =>
  guesses.filter((guess) => typeof guess !== 'string' || !guess.includes(ANY))
