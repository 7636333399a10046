import type { Problem } from '../core/errors.ts'
import { type Condition, type Raw, Template } from '../core/value.ts'
import { type Inspection, inspect } from '../jinja/index.ts'

export function templatesIn(raw: Raw | undefined): Template[] {
  if (raw instanceof Template) return [raw]
  if (Array.isArray(raw)) return raw.flatMap(templatesIn)
  return raw instanceof Map ? [...raw.keys(), ...raw.values()].flatMap(templatesIn) : []
}

const inspections = new WeakMap<Template, Inspection>()

export function inspected(template: Template): Inspection {
  const inspection = inspections.get(template) ?? inspect(template)
  inspections.set(template, inspection)
  return inspection
}

export function templateProblems(...raws: (Raw | undefined)[]): Problem[] {
  return raws.flatMap(templatesIn).flatMap((template) => inspected(template).problems)
}

/** Each condition after the first is evaluated only if those before it let it be. */
export function conditionProblems(conditions: readonly Condition[]): Problem[] {
  return conditions.flatMap((condition, index) =>
    typeof condition === 'boolean' ? [] : softened(inspect(condition).problems, index > 0),
  )
}

export function softened(problems: readonly Problem[], doubtful = true): Problem[] {
  return problems.map((problem) => (doubtful ? { ...problem, severity: 'warning' } : problem))
}
