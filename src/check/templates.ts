import type { Problem } from '../core/errors.ts'
import { type Condition, type Raw, Template } from '../core/value.ts'
import { type Inspection, inspect, type Library } from '../jinja/index.ts'

export function templatesIn(raw: Raw | undefined): Template[] {
  const found: Template[] = []
  function visit(part: Raw | undefined): void {
    if (part instanceof Template) found.push(part)
    if (part instanceof Map) for (const key of part.keys()) visit(key)
    if (part instanceof Map || Array.isArray(part)) for (const item of part.values()) visit(item)
  }
  visit(raw)
  return found
}

const inspections = new WeakMap<Library, WeakMap<Template, Inspection>>()

export function inspected(template: Template, library: Library): Inspection {
  const known = inspections.get(library) ?? new WeakMap<Template, Inspection>()
  const inspection = known.get(template) ?? inspect(template, library)
  inspections.set(library, known.set(template, inspection))
  return inspection
}

export function templateProblems(library: Library, ...raws: (Raw | undefined)[]): Problem[] {
  return raws.flatMap(templatesIn).flatMap((template) => inspected(template, library).problems)
}

/** Each condition after the first is evaluated only if those before it let it be. */
export function conditionProblems(library: Library, conditions: readonly Condition[]): Problem[] {
  return conditions.flatMap((condition, index) =>
    typeof condition === 'boolean' ? [] : softened(inspect(condition, library).problems, index > 0),
  )
}

export function softened(problems: readonly Problem[], doubtful = true): Problem[] {
  return problems.map((problem) => (doubtful ? { ...problem, severity: 'warning' } : problem))
}
