import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { asNextVersion, isWorthSharing } from '../../core/versions.ts'
import { isFinished, oldFact } from '../../jinja/index.ts'
import type { Scope } from '../../jinja/scope.ts'
import type { Module } from '../sdk/module.ts'
import { boolean } from '../sdk/params.ts'
import { splitArguments } from '../sdk/read-arguments.ts'
import { variableName } from './variable-name.ts'

const params = { cacheable: boolean().default(false).describe('Also store the variables in `ansible_facts`.') }

export const setFact: Module = {
  name: 'set_fact',
  summary: 'Set variables on the host for the rest of the run. Every other key is the name of one.',
  computesOnly: true,
  effect: 'sets-variables',
  openEnded: true,
  params,

  async run(given, { written, scope }) {
    const { args, others } = splitArguments(params, given)
    if (others.size === 0) throw new MusterError('set_fact has nothing to set', { hint: 'Give it name: value pairs.' })
    const variables = new Map<string, Value>()
    for (const [key, value] of others) {
      const name = variableName(key)
      const shared = sharingWithEarlier(name, value, scope)
      // A loop keeps each item's arguments too.
      if (shared !== value) given.set(key, shared)
      variables.set(name, oldFact(shared, written.get(key), scope))
    }
    return { fields: { ansible_facts: variables }, sets: { layer: 'set_fact', variables, alsoFacts: args.cacheable } }
  },
}

/** A loop may build a value up by any filter, such as `union`. What the variable held before is not stored again. */
function sharingWithEarlier(name: string, value: Value, scope: Scope): Value {
  const earlier = isWorthSharing(value) ? scope.get(name) : undefined
  return earlier !== undefined && isFinished(earlier) && isFinished(value) ? asNextVersion(earlier, value) : value
}
