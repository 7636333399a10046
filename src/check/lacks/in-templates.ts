import { problemOf } from '../../core/errors.ts'
import type { Expression, Template } from '../../core/value.ts'
import { hasLookup, type Library, shortName } from '../../jinja/index.ts'
import { parse } from '../../jinja/inspect.ts'
import { isLookupCall, unknownLookup } from '../../jinja/runtime/call-lookup.ts'
import { findRoutine, type RoutineKind, unknownRoutine } from '../../jinja/runtime/library.ts'
import { placed } from '../../jinja/syntax/source.ts'
import { type AnyNode, childrenOf, type Span } from '../../jinja/syntax/tree.ts'
import { unlessRefused } from '../unless-refused.ts'
import type { Lack } from './lack.ts'

/** The filters that take another's name, and which argument that is. */
const NAMING: ReadonlyMap<string, readonly [RoutineKind, number]> = new Map([
  ['map', ['filter', 0]],
  ['select', ['test', 0]],
  ['reject', ['test', 0]],
  ['selectattr', ['test', 1]],
  ['rejectattr', ['test', 1]],
])

export interface TemplateFindings {
  readonly lacks: Lack[]
  /** The expressions that name other template files. */
  readonly files: AnyNode[]
}

const textOf = (node: AnyNode | undefined) =>
  node?.kind === 'constant' && typeof node.value === 'string' ? node.value : undefined

export function findingsIn(source: Template | Expression, library: Library): TemplateFindings {
  const found: TemplateFindings = { lacks: [], files: [] }
  const lack = (what: string, error: Error, span: Span) =>
    found.lacks.push({ what, problem: problemOf(placed(error, source, span), 'warning') })

  function needRoutine(kind: RoutineKind, name: string | undefined, span: Span): void {
    if (name === undefined || findRoutine(kind, name, library)) return
    lack(`the ${kind} ${name}`, unknownRoutine(kind, name, span, library), span)
  }

  function needLookup([first, ...terms]: readonly AnyNode[]): void {
    const name = textOf(first)
    if (!first || name === undefined) return
    if (!hasLookup(name, library)) lack(`the lookup ${name}`, unknownLookup(name, library), first)
    if (shortName(name) === 'template') found.files.push(...terms)
  }

  function visit(node: AnyNode): void {
    if (node.kind === 'filter' || node.kind === 'test') {
      needRoutine(node.kind, node.name, node.nameSpan)
      const [kind, index = 0] = (node.kind === 'filter' && NAMING.get(shortName(node.name))) || []
      const named = node.args.positional[index]
      if (kind && named) needRoutine(kind, textOf(named), named)
    } else if (node.kind === 'call' && isLookupCall(node)) needLookup(node.args.positional)
    else if (node.kind === 'include' || node.kind === 'import') found.files.push(node.file)
    else if (node.kind === 'extends') found.files.push(node.value)
    for (const child of childrenOf(node)) visit(child)
  }

  for (const node of unlessRefused(() => parse(source)) ?? []) visit(node)
  return found
}
