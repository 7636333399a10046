import { TemplateSyntaxError } from './source.ts'

import { type AnyNode, type Application, type Block, CAPTURED, type CallExpr, childrenOf } from './tree.ts'

/** What a template uses, as far as its text shows. */
export interface Survey {
  /** Names that it reads and does not define for itself. */
  readonly variables: Set<string>
  /** Each filter and test, and whether an `if` may keep it from running. */
  readonly applications: { node: Application; guarded: boolean }[]
  /** A call is also kept from running by `and`, `or`, an empty loop or a macro that nobody calls. */
  readonly calls: { node: CallExpr; guarded: boolean }[]
  /** The attributes that it reads, and the quoted strings that may name one. */
  readonly attributes: Set<string>
  readonly blocks: Block[]
  loadsOthers: boolean
}

interface Place {
  readonly guarded: boolean
  readonly optional: boolean
  readonly inLoop: boolean
  readonly defined: Set<string>
}

const inside = (place: Place, ...names: string[]): Place => ({
  ...place,
  defined: new Set([...place.defined, ...names]),
})

/** A node's parts in the order in which they run, each with the place that it stands in. */
function partsOf(node: AnyNode, place: Place): [parts: object, place: Place][] {
  switch (node.kind) {
    case 'if':
    case 'conditional':
      return [[node, { ...place, guarded: true }]]
    case 'and':
    case 'or':
      return [
        [[node.left], place],
        [[node.right], { ...place, optional: true }],
      ]
    case 'set':
      return [[[node.value, node.target], place]]
    case 'with':
      return [[[node.bindings.map(([target, value]) => [value, target]), node.body], inside(place)]]
    case 'for':
      return [
        [[node.source], place],
        [[node.otherwise], { ...place, optional: true }],
        [[node.target, node.test, node.body], { ...inside(place, 'loop'), inLoop: true }],
      ]
    case 'block':
      return [[node, { ...inside(place, 'super'), inLoop: false }]]
    case 'macro': {
      const names = node.parameters.map(([name]) => name)
      return [[node, { ...inside(place, ...names, 'varargs', 'kwargs', 'caller'), optional: true, inLoop: false }]]
    }
    default:
      return [[node, place]]
  }
}

export function survey(nodes: readonly AnyNode[]): Survey {
  const found: Survey = {
    variables: new Set(),
    applications: [],
    calls: [],
    attributes: new Set(),
    blocks: [],
    loadsOthers: false,
  }

  // `list_merge='append'` names no method.
  const mergeStyles = new Set<AnyNode>()

  function noteArgument(name: string, value: AnyNode): void {
    if (name === 'list_merge' && value.kind === 'constant') mergeStyles.add(value)
  }

  function visitAll(parts: object, place: Place): void {
    for (const node of childrenOf(parts)) {
      if (!mergeStyles.has(node)) note(node, place)
      if (node.kind === 'filter') for (const [name, value] of node.args.named) noteArgument(name, value)
      for (const [inner, innerPlace] of partsOf(node, place)) visitAll(inner, innerPlace)
    }
  }

  function note(node: AnyNode, { guarded, optional, inLoop, defined }: Place): void {
    if (node.kind === 'name' && !defined.has(node.name)) found.variables.add(node.name)
    else if (node.kind === 'variable' || node.kind === 'macro') defined.add(node.name)
    else if (node.kind === 'filter' || node.kind === 'test') found.applications.push({ node, guarded })
    else if (node.kind === 'call') found.calls.push({ node, guarded: guarded || optional || inLoop })
    else if (node.kind === 'attribute') found.attributes.add(node.name)
    else if (node.kind === 'constant' && typeof node.value === 'string') found.attributes.add(node.value)
    else if (node.kind === 'include' || node.kind === 'extends') found.loadsOthers = true
    else if (node.kind === 'import') {
      found.loadsOthers = true
      for (const name of typeof node.names === 'string' ? [node.names] : node.names.map(([, ours]) => ours)) {
        defined.add(name)
      }
    } else if (node.kind === 'block') {
      const repeated = found.blocks.some(({ name }) => name === node.name)
      if (repeated) throw new TemplateSyntaxError(`the block "${node.name}" is defined twice`, node)
      found.blocks.push(node)
    } else if ((node.kind === 'break' || node.kind === 'continue') && !inLoop) {
      throw new TemplateSyntaxError(`"${node.kind}" is not inside a loop`, node)
    }
  }

  visitAll(nodes, { guarded: false, optional: false, inLoop: false, defined: new Set([CAPTURED]) })
  return found
}
