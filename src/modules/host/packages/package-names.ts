import { splitAtCommas } from '../../../core/lists.ts'
import { toText } from '../../../python/text.ts'
import { anything, listOf, type Param } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'

/** A list of packages, in which lists may nest and any text may hold several with commas between them. */
export function packageNames(): Param<string[] | undefined> {
  return listOf(anything()).map((items, parameter) => {
    const names = items.flat().flatMap((item) => (item === null ? [] : splitAtCommas(toText(item))))
    const option = names.find((name) => name.startsWith('-'))
    if (option) throw new ParameterError(parameter, `"${option}" is an option, not the name of a package`)
    return names
  })
}

export const OLD_STATES = { installed: 'present', removed: 'absent' } as const
