import type { Expression, Template } from '../core/value.ts'
import { parse } from './inspect.ts'
import { isMutator } from './methods/index.ts'
import { shortName } from './runtime/library.ts'
import { survey } from './syntax/survey.ts'
import { type AnyNode, childrenOf } from './syntax/tree.ts'

/** How much of a value is wanted. Dictionaries and lists are lazy, so the rest of it is never worked out. */
export interface Demand {
  /** The keys that lead to the wanted part. */
  readonly path: readonly (string | number)[]
  /** All that lies inside that part is wanted too. */
  readonly whole: boolean
  /** An undefined value is no failure here, as before `default`. */
  readonly forgiving: boolean
}

export interface Read extends Demand {
  readonly name: string
  /** No `if`, `or`, loop or macro can keep it from happening. */
  readonly sure: boolean
}

const READS_ALL = new Set(['to_json', 'to_nice_json', 'to_yaml', 'to_nice_yaml', 'tojson', 'string', 'pprint'])
const HANDS_ON = new Set(['default', 'd', 'mandatory'])
const FORGIVES = new Set(['default', 'd', 'defined', 'undefined', 'type_debug'])

/** The variables that a template reads when `wanted` is asked of its result. It must have no syntax error. */
export function readsOf(source: Template | Expression, wanted: Demand): Read[] {
  const nodes = parse(source)
  const own = new Set(nodes.flatMap(namesSetIn))
  const { attributes } = survey(nodes)
  // After `settings.pop('key')`, a variable no longer holds what was written.
  const mutates = [...attributes].some(isMutator)
  const reads: Read[] = []

  function visit(node: AnyNode, demand: Demand, sure: boolean): void {
    const surface = { path: [], whole: false, forgiving: demand.forgiving }
    const whole = { ...surface, whole: true }
    const visitAll = (parts: object, asked: Demand = surface, certain = sure) => {
      for (const part of childrenOf(parts)) visit(part, asked, certain)
    }
    const firstThenPerhaps = (first: AnyNode[], others: object) => {
      visitAll(first)
      visitAll(others, whole, false)
    }
    switch (node.kind) {
      case 'name':
        if (!own.has(node.name)) reads.push({ ...(mutates ? surface : demand), name: node.name, sure })
        break
      case 'attribute':
        visit(node.input, { ...demand, path: [node.name, ...demand.path] }, sure)
        break
      case 'item': {
        const key = node.key.kind === 'constant' ? node.key.value : undefined
        if (typeof key !== 'string' && typeof key !== 'number') visitAll(node)
        else visit(node.input, { ...demand, path: [key, ...demand.path] }, sure)
        break
      }
      case 'call':
        visit(node.callee.kind === 'attribute' ? node.callee.input : node.callee, surface, sure)
        visitAll(node.args)
        break
      case 'filter':
      case 'test': {
        const name = shortName(node.name)
        const asked = HANDS_ON.has(name) ? demand : READS_ALL.has(name) ? whole : surface
        const forgiving = demand.forgiving || FORGIVES.has(name)
        visit(node.input, { ...asked, forgiving }, sure)
        // An argument may go unused, as that of `default` mostly does, and then it may as well be undefined.
        visitAll(node.args, { ...surface, forgiving: true })
        break
      }
      case 'list':
      case 'tuple':
      case 'dict':
      case 'set':
        visitAll(node, { ...surface, forgiving: true })
        break
      case 'concat':
        visitAll(node, whole)
        break
      case 'output':
        visit(node.value, demand, sure)
        break
      case 'and':
      case 'or':
        firstThenPerhaps([node.left], [node.right])
        break
      case 'comparison':
        firstThenPerhaps([node.left, ...childrenOf(node.chain.slice(0, 1))], node.chain.slice(1))
        break
      case 'conditional':
        firstThenPerhaps([node.test], [node.yes, node.no])
        break
      case 'if':
        firstThenPerhaps(childrenOf(node.branches).slice(0, 1), childrenOf(node).slice(1))
        break
      case 'for':
        firstThenPerhaps([node.source], [node.test, node.body, node.otherwise])
        break
      case 'macro':
      case 'block':
      case 'callBlock':
      case 'with':
      case 'capture':
        visitAll(node, whole, false)
        break
      default:
        visitAll(node)
    }
  }

  const printsText = nodes.some((node) => node.kind === 'text' && node.text.trim() !== '')
  const ofEachPiece = printsText ? { ...wanted, path: [], whole: true } : wanted
  const pieces =
    nodes.length === 1 || ofEachPiece.path.length === 0 ? ofEachPiece : { ...wanted, path: [], whole: false }
  const extendsAnother = nodes.some(({ kind }) => kind === 'extends')
  for (const node of nodes) visit(node, pieces, !extendsAnother)
  return reads
}

function namesSetIn(node: AnyNode): string[] {
  const inside = childrenOf(node).flatMap(namesSetIn)
  if (node.kind === 'variable') return [node.name]
  if (node.kind === 'macro') return [node.name, ...node.parameters.map(([name]) => name), ...inside]
  if (node.kind !== 'import') return inside
  return typeof node.names === 'string' ? [node.names] : node.names.map(([, ours]) => ours)
}
