import { MusterError } from '../../../core/errors.ts'
import type { Value } from '../../../core/value.ts'
import { tuple } from '../../../python/objects.ts'
import { percentFormat } from '../../../python/percent-format.ts'
import { repr } from '../../../python/text.ts'
import { maskPiece } from '../../../secrets/secrets.ts'
import { type Arguments, anything, dictionary, listOf } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'

function queriesIn(value: Value, name: string): string[] {
  return [value].flat().map((query) => {
    if (typeof query === 'string' && query.trim() !== '') return query
    throw new ParameterError(name, `${name} must be SQL or a list of it, and ${repr(query)} is not SQL`)
  })
}

/** What the modules that run the user's own SQL share. */
export const queryParams = {
  query: anything().map(queriesIn).required().describe('SQL, or a list of it.'),
  positional_args: listOf(anything()).describe('Values for each `%s`, which muster quotes. Then write `%%` for `%`.'),
  named_args: dictionary().describe('Values for each `%(name)s`.'),
}

const PASSWORDS =
  /\b(?:\w*PASSWORD\s*[=(]?|IDENTIFIED\s+(?:(?:WITH|VIA)\s+\S+\s+)?(?:BY|AS))\s*E?'((?:[^'\\]|''|\\.)*)'/gis

/** The queries with their arguments in place. A password in one is masked from here on. */
export function boundQueries(args: Arguments<typeof queryParams>, spell: (value: Value) => string): string[] {
  const { query: queries, positional_args: positional = [], named_args: named = new Map<Value, Value>() } = args
  if (positional.length > 0 && named.size > 0) {
    throw new ParameterError('named_args', 'parameters are mutually exclusive: positional_args|named_args')
  }
  const values = named.size > 0 ? new Map([...named].map(([key, value]) => [key, spell(value)])) : undefined
  function bind(query: string): string {
    try {
      return percentFormat(query, values ?? tuple(positional.map(spell)))
    } catch (error) {
      if (!(error instanceof MusterError)) throw error
      const hint = 'Write %s for each of positional_args, %(name)s for one of named_args, and %% for a percent sign.'
      throw new ParameterError('query', `the query does not fit its arguments: ${error.message}`, hint)
    }
  }
  const bound = values || positional.length > 0 ? queries.map(bind) : queries
  for (const [, quoted = ''] of bound.flatMap((query) => [...query.matchAll(PASSWORDS)])) {
    for (const spelling of [quoted, quoted.replace(/'(')|\\(.)/gs, '$1$2')]) maskPiece(spelling, { kind: 'credential' })
  }
  return bound
}
