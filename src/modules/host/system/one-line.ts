import { text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'

/** Text for a file in which a line break would start another entry. */
export const oneLine = () =>
  text().map((value, name) => {
    if (!/[\r\n]/.test(value.trim())) return value.trim()
    throw new ParameterError(name, `${name} must be one line`)
  })
