import { interruptibly, until } from '../../computing/heed.ts'
import { type Raw, Template, type Value } from '../../core/value.ts'
import { evaluate, resolve, UndefinedError } from '../../jinja/index.ts'
import { toText } from '../../python/text.ts'
import { defineModule, type TaskContext } from '../sdk/module.ts'
import { anything, integer, text } from '../sdk/params.ts'
import { ParameterError } from '../sdk/read-arguments.ts'

export const debug = defineModule({
  name: 'debug',
  summary: 'Print a message or the value of an expression.',
  computesOnly: true,
  shown: true,
  expressions: { var: 'may-be-undefined' },
  params: {
    msg: anything(),
    var: text().describe('An expression, without `{{ }}`.'),
    verbosity: integer().default(0).describe('How many `-v` it takes to see it.'),
  },

  async run({ msg, verbosity }, task) {
    const { written } = task
    const asked = written.get('var') ?? undefined
    if (asked !== undefined && written.has('msg')) {
      throw new ParameterError('var', 'parameters are mutually exclusive: msg|var')
    }
    if (verbosity > task.verbosity) return { fields: { skipped: true, skipped_reason: 'Verbosity threshold not met.' } }
    if (asked !== undefined)
      return { fields: Object.fromEntries([await interruptibly(() => lookUp(asked, task), until(task.signal))]) }
    return { fields: { msg: written.has('msg') ? (msg ?? null) : 'Hello world!' } }
  },
})

function lookUp(asked: Raw, { scope, at }: TaskContext): [string, Value] {
  const text = asked instanceof Template ? resolve(asked, scope) : toText(resolve(asked, scope))
  // A template's result may be a host's text, so it is followed only if it can be nothing but a path to a variable.
  if (asked instanceof Template && !(typeof text === 'string' && VARIABLE_PATH.test(text))) return [asked.text, text]
  const expression = toText(text)
  try {
    return [expression, evaluate({ text: expression, at }, scope)]
  } catch (error) {
    if (error instanceof UndefinedError) return [expression, `VARIABLE IS NOT DEFINED: ${error.message}`]
    throw error
  }
}

const VARIABLE_PATH = /^[A-Za-z_]\w*(\.\w+|\[(\w+|'[^'\\]*'|"[^"\\]*")\])*$/
