import { isLiteral, type RawDict } from '../../core/value.ts'
import type { About } from '../sdk/module.ts'
import { ParameterError, spellings } from '../sdk/read-arguments.ts'

/** Whether a task asks for a part that muster's own module lacks. A template is judged once it has its value. */
export function needsAnsible({ isBeyond, needsHost, freeForm, templateParam, params }: About, args: RawDict): boolean {
  if (isBeyond?.(args)) return true
  // What a stack owns, and what muster works out on the controller, stay with muster.
  if (needsHost !== 'shell' || freeForm || templateParam) return false
  return [...args].some(([key, value]) => {
    const name = (typeof key === 'string' && spellings(params).get(key)) || ''
    if (!params[name]?.declaration.refusal || value === null || !isLiteral(value)) return false
    try {
      params[name].read(value, name)
      return false
    } catch (error) {
      return error instanceof ParameterError
    }
  })
}
