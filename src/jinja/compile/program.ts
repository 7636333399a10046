import { findRoutine, unknownRoutine } from '../library.ts'
import { isMutator } from '../methods/index.ts'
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

function check(nodes: readonly AnyNode[]): Checked {
  const found = survey(nodes)
  for (const { node, guarded } of found.applications) {
    if (!guarded && !findRoutine(node.kind, node.name)) throw unknownRoutine(node.kind, node.name, node.nameSpan)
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

const programs = new WeakMap<Dialect, Map<string, Program>>()

export function programOf(source: Source, base: Dialect): Program {
  const cache = programs.get(base) ?? new Map<string, Program>()
  programs.set(base, cache)
  return cached(cache, source, () => {
    const body = parseTemplate(source.text, base)
    const checked = check(body)
    return {
      ...checked,
      write: compileBody(body),
      blocks: new Map(checked.survey.blocks.map(compileBlockBody)),
    }
  })
}

const formulas = { expression: new Map<string, Formula>(), condition: new Map<string, Formula>() }

export function formulaOf(source: Source, use: keyof typeof formulas): Formula {
  return cached(formulas[use], source, () => {
    const node = parseExpression(source.text)
    return { ...check([node]), evaluate: compileExpression(node, use === 'condition') }
  })
}
