import { isMutator } from '../methods/index.ts'
import { findRoutine, unknownRoutine } from '../runtime/library.ts'
import type { Library } from '../runtime/routine.ts'
import type { Dialect } from '../syntax/dialect.ts'
import { parseExpression, parseTemplate } from '../syntax/parser.ts'
import { placed, type Source } from '../syntax/source.ts'
import { type Survey, survey } from '../syntax/survey.ts'
import type { AnyNode } from '../syntax/tree.ts'
import { compileExpression, type Evaluator } from './expression.ts'
import { compileBlockBody } from './other-templates.ts'
import { compileBody, type Writer } from './statement.ts'

interface Checked {
  readonly survey: Survey
  /** It, or a template that it loads, may change a list or dictionary in place. */
  readonly mutates: boolean
}

export interface Program extends Checked {
  readonly write: Writer
  readonly blocks: ReadonlyMap<string, Writer>
}

export interface Formula extends Checked {
  readonly evaluate: Evaluator
}

function check(nodes: readonly AnyNode[], library: Library): Checked {
  const found = survey(nodes)
  for (const { node, guarded } of found.applications) {
    if (!guarded && !findRoutine(node.kind, node.name, library))
      throw unknownRoutine(node.kind, node.name, node.nameSpan, library)
  }
  return { survey: found, mutates: found.loadsOthers || [...found.attributes].some(isMutator) }
}

/** Compiled code holds no positions, so that every use of the same text shares it. */
function cached<Compiled>(cache: Map<string, Compiled>, source: Source, compile: () => Compiled): Compiled {
  try {
    const compiled = cache.get(source.text) ?? compile()
    cache.set(source.text, compiled)
    return compiled
  } catch (error) {
    throw placed(error, source)
  }
}

interface Caches {
  readonly programs: WeakMap<Dialect, Map<string, Program>>
  readonly expression: Map<string, Formula>
  readonly condition: Map<string, Formula>
}

// Whether a template compiles depends on which filters and tests there are.
const caches = new WeakMap<Library, Caches>()

function cachesOf(library: Library): Caches {
  const known = caches.get(library)
  if (known) return known
  const made: Caches = { programs: new WeakMap(), expression: new Map(), condition: new Map() }
  caches.set(library, made)
  return made
}

export function programOf(source: Source, base: Dialect, library: Library): Program {
  const { programs } = cachesOf(library)
  const cache = programs.get(base) ?? new Map<string, Program>()
  programs.set(base, cache)
  return cached(cache, source, () => {
    const body = parseTemplate(source.text, base)
    const checked = check(body, library)
    return {
      ...checked,
      write: compileBody(body),
      blocks: new Map(checked.survey.blocks.map(compileBlockBody)),
    }
  })
}

export function formulaOf(source: Source, use: 'expression' | 'condition', library: Library): Formula {
  return cached(cachesOf(library)[use], source, () => {
    const node = parseExpression(source.text)
    return { ...check([node], library), evaluate: compileExpression(node, use === 'condition') }
  })
}
