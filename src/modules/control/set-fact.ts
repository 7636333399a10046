import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { oldFact } from '../../jinja/index.ts'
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
    const variables = new Map<string, Value>(
      [...others].map(([name, value]) => [variableName(name), oldFact(value, written.get(name), scope)]),
    )
    return { fields: { ansible_facts: variables }, sets: { layer: 'set_fact', variables, alsoFacts: args.cacheable } }
  },
}
