import type { Value } from '../../core/value.ts'
import { isLookupCall } from '../runtime/call-lookup.ts'
import { asDict, asText, itemsOf, wrongType } from '../runtime/convert.ts'
import { type Frame, Site } from '../runtime/frame.ts'
import { applyNamed, shortName } from '../runtime/library.ts'
import { type Call, Callable } from '../runtime/routine.ts'
import { orUndefined, Undefined, undefinedArgument } from '../runtime/undefined.ts'
import type { Application, Arguments, CallExpr, Expr } from '../syntax/tree.ts'
import { compileExpression, type Evaluator } from './expression.ts'

const NO_KEYWORDS: ReadonlyMap<string, Value> = new Map()

function compileArguments(written: Arguments, embedded: boolean): (frame: Frame) => Pick<Call, 'args' | 'kwargs'> {
  const compile = (node: Expr) => compileExpression(node, embedded)
  const positional = written.positional.map(compile)
  const named = written.named.map(([name, value]) => [name, compile(value)] as const)
  const morePositional = written.morePositional && compile(written.morePositional)
  const moreNamed = written.moreNamed && compile(written.moreNamed)
  return (frame) => {
    const given = positional.map((argument) => argument(frame))
    const args = morePositional ? given.concat(itemsOf(morePositional(frame))) : given
    if (named.length === 0 && !moreNamed) return { args, kwargs: NO_KEYWORDS }
    const kwargs = new Map(named.map(([name, value]) => [name, value(frame)]))
    for (const [name, value] of moreNamed ? asDict(moreNamed(frame)) : []) kwargs.set(asText(name), value)
    return { args, kwargs }
  }
}

/** `caller` is the body of a `{% call %}` block. */
export function compileCall(node: CallExpr, embedded: boolean, caller?: Evaluator): Evaluator {
  const callee = compileExpression(node.callee, embedded)
  const evaluateArguments = compileArguments(node.args, embedded || isLookupCall(node))
  return (frame) => {
    const target = callee(frame)
    if (target instanceof Undefined) return target
    if (!(target instanceof Callable)) return wrongType('a function or macro to call', target)
    const { args, kwargs: written } = evaluateArguments(frame)
    const kwargs = caller ? new Map(written).set('caller', caller(frame)) : written
    const call = { name: target.name, args, kwargs, site: new Site(frame, node) }
    return (target.acceptsUndefined ? undefined : undefinedArgument(call)) ?? orUndefined(() => target.call(call))
  }
}

const MARKUP_FILTERS = ['e', 'escape', 'forceescape', 'safe', 'tojson']

export function compileApplication(node: Application, embedded: boolean): Evaluator {
  const input = compileExpression(node.input, embedded)
  // Text carries no "safe" mark here, so what is escaped already is told from the filter before.
  if (node.input.kind === 'filter' && MARKUP_FILTERS.includes(shortName(node.input.name))) {
    if (['e', 'escape'].includes(shortName(node.name))) return input
    if (shortName(node.name) === 'escaped') return (frame) => typeof input(frame) === 'string'
  }
  const evaluateArguments = compileArguments(node.args, embedded)
  return (frame) => {
    const value = input(frame)
    const { args, kwargs } = evaluateArguments(frame)
    return applyNamed(node.kind, value, { name: node.name, args, kwargs, site: new Site(frame, node) })
  }
}
