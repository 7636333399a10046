import { MusterError } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import { tuple } from '../../python/objects.ts'
import { deeper } from '../limits.ts'
import { joinOutput } from '../runtime/finish.ts'
import type { Frame } from '../runtime/frame.ts'
import { type Call, Callable } from '../runtime/routine.ts'
import { Undefined } from '../runtime/undefined.ts'
import { childrenOf, type Macro } from '../syntax/tree.ts'
import { compileExpression, type Evaluator } from './expression.ts'
import { compileBody, outputOf } from './statement.ts'

const reads = (parts: object, name: string): boolean =>
  childrenOf(parts).some((node) => (node.kind === 'name' ? node.name === name : reads(node, name)))

export function compileMacro({ name, parameters: written, body }: Macro): Evaluator {
  const parameters = written.map(([name, fallback]) => ({ name, fallback: fallback && compileExpression(fallback) }))
  const write = compileBody(body)
  // A macro takes further arguments only if its body asks for them.
  const [takesVarargs, takesKwargs, takesCaller] = ['varargs', 'kwargs', 'caller'].map((special) =>
    reads(body, special),
  )

  function bind({ args, kwargs, site }: Call, frame: Frame): void {
    const unused = new Map(kwargs)
    const notGiven = (missing: string) =>
      new Undefined({ site, missing, message: `${name} was not given "${missing}"` })
    for (const [index, parameter] of parameters.entries()) {
      let value = args[index]
      if (value === undefined) {
        value = unused.get(parameter.name)
        unused.delete(parameter.name)
      }
      if (value === undefined) value = parameter.fallback ? parameter.fallback(frame) : notGiven(parameter.name)
      frame.locals.set(parameter.name, value)
    }
    if (takesCaller && !frame.locals.has('caller')) {
      frame.locals.set('caller', unused.get('caller') ?? notGiven('caller'))
      unused.delete('caller')
    }
    const [unknown] = unused.keys()
    if (takesKwargs) frame.locals.set('kwargs', unused)
    else if (unknown !== undefined) {
      const hint = didYouMean(
        unknown,
        parameters.map((parameter) => parameter.name),
      )
      throw new MusterError(`the macro ${name} has no further argument "${unknown}"`, { hint })
    }
    if (takesVarargs) frame.locals.set('varargs', tuple(args.slice(parameters.length)))
    else if (args.length > parameters.length) throw new MusterError(`the macro ${name} was given too many arguments`)
  }

  return (home) => {
    const run = (call: Call) => {
      home.run.step()
      const frame = home.inner()
      bind(call, frame)
      return joinOutput(outputOf(write, frame))
    }
    return new Callable(name, (call) => deeper(() => run(call)), true)
  }
}
