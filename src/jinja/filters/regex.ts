import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { tuple } from '../../python/objects.ts'
import { compileRegex, escapeRegex, type PyRegex } from '../../python/regex.ts'
import { toText } from '../../python/text.ts'
import { asInteger, asText, flag, oneOf } from '../runtime/convert.ts'
import { type Routines, takes } from '../runtime/routine.ts'

export const regexOf = (pattern: Value, ignoreCase?: Value, multiline?: Value): PyRegex =>
  compileRegex(asText(pattern), { ignoreCase: flag(ignoreCase), multiline: flag(multiline) })

function groupNamed(reference: Value): number | string {
  const [, name, number] = /^\\(?:g<(\S+)>|(\d+))/.exec(asText(reference)) ?? []
  if (name ?? number) return name ?? Number(number)
  throw new MusterError(`"${reference}" names no group`, { hint: 'Write \\1 or \\g<name>.' })
}

export const REGEX_FILTERS: Routines = {
  regex_replace: takes(
    'pattern? replacement? ignorecase? multiline? count? mandatory_count?',
    (value, pattern = '', replacement = '', ignoreCase, multiline, most = 0, wanted = 0) => {
      const { text, count } = regexOf(pattern, ignoreCase, multiline).sub(
        asText(replacement),
        toText(value),
        asInteger(most),
      )
      if (asInteger(wanted) === 0 || asInteger(wanted) === count) return text
      throw new MusterError(`"${pattern}" matched ${count} times, but mandatory_count is ${wanted}`)
    },
  ),
  regex_search: takes('regex *groups ignorecase? multiline?', (value, pattern, references, ignoreCase, multiline) => {
    const groups = references.map(groupNamed)
    const match = regexOf(pattern, ignoreCase, multiline).search(toText(value))
    if (!match) return null
    return groups.length === 0 ? (match.group() ?? null) : groups.map((group) => match.group(group) ?? null)
  }),
  regex_findall: takes('regex multiline? ignorecase?', (value, pattern, multiline, ignoreCase) =>
    regexOf(pattern, ignoreCase, multiline)
      .findAll(toText(value))
      .map((found) => (typeof found === 'string' ? found : tuple(found))),
  ),
  regex_escape: takes('re_type?', (value, style = 'python') =>
    oneOf('re_type', style, ['python', 'posix_basic']) === 'python'
      ? escapeRegex(toText(value))
      : toText(value).replace(/[[\].^$*\\]/g, '\\$&'),
  ),
}
