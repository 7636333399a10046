import type { Value } from '../../core/value.ts'
import { toText } from '../../python/text.ts'
import { ParameterError } from '../sdk/read-arguments.ts'

export function variableName(given: Value): string {
  const name = toText(given)
  if (/^[A-Za-z_]\w*$/.test(name) && !/^(true|false|none|not)$/i.test(name)) return name
  const hint = 'A name holds only letters, digits and underscores, and does not start with a digit.'
  throw new ParameterError(name, `"${name}" is not a valid variable name`, hint)
}
