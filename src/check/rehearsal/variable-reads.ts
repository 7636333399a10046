import type { Problem } from '../../core/errors.ts'
import { type Expression, type Raw, Template } from '../../core/value.ts'
import { type Demand, inspect, type Library, readsOf } from '../../jinja/index.ts'
import { inspected } from '../templates.ts'
import { type Definition, possibilitiesOf, type Source } from './sources.ts'

export const WHOLE: Demand = { path: [], whole: true, forgiving: false }
export const SURFACE: Demand = { ...WHOLE, whole: false }

/** Something that a task evaluates. */
export interface Use {
  readonly what: { readonly raw: Raw } | { readonly expression: Expression } | { readonly variable: string }
  readonly demand: Demand
  readonly sure: boolean
}

/** Variables that read each other in a circle would lengthen the path for ever. */
const DEEPEST = 30

/** The mistakes in the variables that these uses read, directly or through others. `reader` names the task. */
export function readProblems(
  uses: readonly Use[],
  sources: readonly Source[],
  reader: string,
  library: Library,
): Problem[] {
  const problems: Problem[] = []
  const followed = new Set<string>()

  function read(name: string, demand: Demand, sure: boolean, through: readonly string[]): void {
    const key = JSON.stringify([name, demand.path, demand.whole, demand.forgiving, sure])
    if (followed.has(key) || through.length > DEEPEST) return
    followed.add(key)
    for (const definition of possibilitiesOf(name, sources).definitions) {
      for (const [template, asked] of evaluated(definition.value, demand)) {
        const certain = sure && definition.sure
        report(template, asked, certain, [...through, name], definition)
        follow(template, asked, certain, [...through, name])
      }
    }
  }

  function report(template: Template, { forgiving }: Demand, sure: boolean, chain: string[], where: Definition): void {
    const { problems: found, compiles, variables } = inspected(template, library)
    // An undefined variable may end the template before its lookup is called, and then a default steps in.
    const reached = !compiles || !forgiving || variables.size === 0
    for (const problem of found) {
      const certain = sure && reached && problem.severity === 'error'
      const name = `${chain.at(-1)}${where.origin ? ` (from ${where.origin})` : ''}`
      const way = chain.length > 1 ? `, through ${chain.slice(0, -1).join(' and ')}` : ''
      const hint = [`${reader} ${certain ? 'reads' : 'may read'} ${name}${way}.`, problem.hint ?? []].flat().join('\n')
      problems.push({ ...problem, at: problem.at ?? where.at, severity: certain ? 'error' : 'warning', hint })
    }
  }

  function follow(source: Template | Expression, demand: Demand, sure: boolean, through: readonly string[]): void {
    const { compiles, variables } = source instanceof Template ? inspected(source, library) : inspect(source, library)
    if (!compiles) return
    const reads = readsOf(source, demand)
    const mayEndEarly = demand.forgiving && variables.size > 1
    for (const each of reads) read(each.name, each, sure && each.sure && !mayEndEarly, through)
  }

  for (const { what, demand, sure } of uses) {
    if ('variable' in what) read(what.variable, demand, sure, [])
    else if ('expression' in what) follow(what.expression, demand, sure, [])
    else for (const [template, asked] of evaluated(what.raw, demand)) follow(template, asked, sure, [])
  }
  return problems
}

/** The templates in authored data that run to meet a demand, each with what is then asked of it. */
function evaluated(raw: Raw | undefined, demand: Demand): [Template, Demand][] {
  if (raw instanceof Template) return [[raw, demand]]
  if (!(raw instanceof Map) && !Array.isArray(raw)) return []
  const [key, ...path] = demand.path
  if (key === undefined) return demand.whole ? [...raw.values()].flatMap((item) => evaluated(item, demand)) : []
  const item = raw instanceof Map ? raw.get(key) : typeof key === 'number' ? raw.at(key) : undefined
  return evaluated(item, { ...demand, path })
}
