import { type Problem, problemOf } from '../core/errors.ts'
import { type Expression, Template } from '../core/value.ts'
import { isTemplatedCondition } from './old-forms/conditions.ts'
import { hasLookup, isLookupCall, unknownLookup } from './runtime/call-lookup.ts'
import { isGlobalName } from './runtime/globals.ts'
import { findRoutine, shortName, unknownRoutine } from './runtime/library.ts'
import type { Library } from './runtime/routine.ts'
import { INLINE_DIALECT } from './syntax/dialect.ts'
import { parseExpression, parseTemplate } from './syntax/parser.ts'
import { placed } from './syntax/source.ts'
import { survey } from './syntax/survey.ts'
import type { AnyNode, Span } from './syntax/tree.ts'

export interface Inspection {
  readonly problems: Problem[]
  /** False if a mistake fails it before any of it runs. */
  readonly compiles: boolean
  readonly variables: ReadonlySet<string>
  /** Filters and lookups go by their names without a collection. */
  readonly filters: ReadonlySet<string>
  readonly lookups: ReadonlySet<string>
  /** The functions that it calls by name, such as `now`. */
  readonly calls: ReadonlySet<string>
}

export function parse(source: Template | Expression): readonly AnyNode[] {
  const { text } = source
  if (source instanceof Template || isTemplatedCondition(text)) return parseTemplate(text, INLINE_DIALECT)
  return text.trim() === '' ? [] : [parseExpression(text)]
}

/** Finds what a template uses, and its mistakes, without running it. */
export function inspect(source: Template | Expression, library: Library): Inspection {
  const problems: Problem[] = []
  const [variables, filters, lookups, calls] = [
    new Set<string>(),
    new Set<string>(),
    new Set<string>(),
    new Set<string>(),
  ]
  const report = (error: unknown, guarded: boolean, span?: Span) =>
    problems.push(problemOf(placed(error, source, span), guarded ? 'warning' : 'error'))
  let compiles = false
  try {
    const found = survey(parse(source))
    for (const name of found.variables) if (!isGlobalName(name)) variables.add(name)
    for (const { node, guarded } of found.applications) {
      if (node.kind === 'filter') filters.add(shortName(node.name))
      if (!findRoutine(node.kind, node.name, library))
        report(unknownRoutine(node.kind, node.name, node.nameSpan, library), guarded)
    }
    compiles = problems.every(({ severity }) => severity === 'warning')
    for (const { node, guarded } of found.calls) {
      if (node.callee.kind === 'name') calls.add(node.callee.name)
      const [first] = node.args.positional
      if (!isLookupCall(node) || first?.kind !== 'constant' || typeof first.value !== 'string') continue
      lookups.add(shortName(first.value))
      if (!hasLookup(first.value, library)) report(unknownLookup(first.value, library), guarded, first)
    }
  } catch (error) {
    report(error, false)
  }
  return {
    problems,
    compiles,
    variables: shared(variables),
    filters: shared(filters),
    lookups: shared(lookups),
    calls: shared(calls),
  }
}

const nameSets = new Map<string, ReadonlySet<string>>()

/** Inspections are kept, and the many templates of a large file mostly use the same few names. */
function shared(names: ReadonlySet<string>): ReadonlySet<string> {
  const key = JSON.stringify([...names])
  const known = nameSets.get(key) ?? names
  nameSets.set(key, known)
  return known
}
