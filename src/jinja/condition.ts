import type { Condition, Expression } from '../core/value.ts'
import { formulaOf } from './compile/program.ts'
import { asVerdict, isTemplatedCondition, templatedCondition } from './old-forms/conditions.ts'
import { runFormula } from './render.ts'
import type { Scope } from './runtime/scope.ts'
import { placed } from './syntax/source.ts'

const valueOfCondition = (expression: Expression, scope: Scope) =>
  expression.text.trim() === ''
    ? 'empty'
    : runFormula(formulaOf(expression, 'condition', scope.surroundings.library), expression, scope)

export function holds(condition: Condition, scope: Scope): boolean {
  if (typeof condition === 'boolean') return condition
  try {
    const templated = isTemplatedCondition(condition.text)
    const value = templated
      ? templatedCondition(condition, scope, valueOfCondition)
      : valueOfCondition(condition, scope)
    return asVerdict(value, condition, scope)
  } catch (error) {
    throw placed(error, condition)
  }
}
