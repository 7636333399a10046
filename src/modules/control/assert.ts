import { interruptibly, until } from '../../computing/heed.ts'
import { MusterError, type Position } from '../../core/errors.ts'
import { type Condition, type Raw, Template } from '../../core/value.ts'
import { holds } from '../../jinja/index.ts'
import type { Scope } from '../../jinja/scope.ts'
import { valuePosition } from '../../yaml/positions.ts'
import { defineModule } from '../sdk/module.ts'
import { anything, boolean } from '../sdk/params.ts'
import { ParameterError } from '../sdk/read-arguments.ts'

export const assert = defineModule({
  name: 'assert',
  summary: 'Fail unless every condition holds.',
  computesOnly: true,
  shown: true,
  expressions: { that: 'condition' },
  params: {
    that: anything().describe('A condition or a list of them, written as for `when`. Required.'),
    fail_msg: anything().aliases('msg').default('Assertion failed'),
    success_msg: anything().default('All assertions passed'),
    quiet: boolean().default(false),
  },

  async run({ fail_msg, success_msg }, { written, scope, at, signal }) {
    const that = written.get('that') ?? undefined
    if (that === undefined) throw new ParameterError('that', 'missing required arguments: that')
    const conditions = conditionsOf(that, valuePosition(written, 'that') ?? at, scope)
    const unmet = await interruptibly(() => conditions.find((each) => !holds(each, scope)), until(signal))
    if (unmet === undefined) return { fields: { msg: success_msg } }
    const assertion = typeof unmet === 'boolean' ? unmet : unmet.text
    return { fields: { failed: true, evaluated_to: false, assertion, msg: fail_msg } }
  },
})

function conditionsOf(that: Raw, at: Position, scope: Scope): Condition[] {
  if (typeof that === 'boolean') return [that]
  if (typeof that === 'string') return [{ text: that, at }]
  if (Array.isArray(that)) {
    return that.flatMap((each, index) => conditionsOf(each, valuePosition(that, index) ?? at, scope))
  }
  if (!(that instanceof Template)) throw new MusterError('a condition must be text, true or false', { at })
  // `that: "{{ checks }}"` names a list of conditions, which counts only if the user wrote it.
  const [, name] = /^\{\{\s*(\w+)\s*\}\}$/.exec(that.text) ?? []
  const list = name !== undefined && scope.isAuthored?.(name) ? scope.get(name) : undefined
  return Array.isArray(list) ? conditionsOf(list, at, scope) : [that]
}
