import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { truthy } from '../../python/text.ts'
import { itemsOf, wrongType } from '../runtime/convert.ts'
import { joinOutput } from '../runtime/finish.ts'
import type { Frame } from '../runtime/frame.ts'
import { Namespace } from '../runtime/globals.ts'
import { defined } from '../runtime/undefined.ts'
import { placed } from '../syntax/source.ts'
import { type AssignmentTarget, type Body, CAPTURED, type Statement } from '../syntax/tree.ts'
import { compileCall } from './call.ts'
import { compileExpression, type Evaluator } from './expression.ts'
import { compileFor } from './loop.ts'
import { compileMacro } from './macro.ts'
import { compileBlockUse, compileExtends, compileImport, compileInclude } from './other-templates.ts'

export type Jump = 'break' | 'continue'

/** Runs statements, adding to `output`. */
// biome-ignore lint/suspicious/noConfusingVoidType: most statements return nothing
export type Writer = (frame: Frame, output: Value[]) => Jump | void

export function compileBody(body: Body): Writer {
  const steps = body.map((node) => ({ node, write: writerOf(node) }))
  return (frame, output) => {
    for (const { node, write } of steps) {
      try {
        const jump = write(frame, output)
        if (jump) return jump
      } catch (error) {
        throw placed(error, frame.source, node)
      }
    }
    return undefined
  }
}

export function outputOf(write: Writer, frame: Frame): Value[] {
  const output: Value[] = []
  write(frame, output)
  return output
}

export function assign(target: AssignmentTarget, value: Value, frame: Frame): void {
  if (target.kind === 'variable') frame.locals.set(target.name, value)
  else if (target.kind === 'member') {
    const owner = frame.get(target.name) ?? null
    if (owner instanceof Namespace) {
      owner.members.set(target.member, value)
    } else {
      wrongType(
        'a namespace',
        owner,
        `Start with {% set ${target.name} = namespace() %}, or use a dictionary's update().`,
      )
    }
  } else {
    const items = itemsOf(value)
    if (items.length !== target.targets.length) {
      throw new MusterError(`cannot unpack ${items.length} values into ${target.targets.length} names`, {
        hint:
          typeof value === 'string' ? 'For the keys and values of a dictionary, loop over its .items().' : undefined,
      })
    }
    for (const [index, inner] of target.targets.entries()) assign(inner, items[index] ?? null, frame)
  }
}

const printing =
  (value: Evaluator): Writer =>
  (frame, output) =>
    void output.push(value(frame))

function writerOf(node: Statement): Writer {
  switch (node.kind) {
    case 'text':
      return printing(() => node.text)
    case 'output':
      return printing(compileExpression(node.value))
    case 'do': {
      const value = compileExpression(node.value)
      return (frame) => void defined(value(frame))
    }
    case 'break':
    case 'continue':
      return () => node.kind
    case 'if': {
      const branches = node.branches.map(([test, body]) => ({
        test: compileExpression(test),
        write: compileBody(body),
      }))
      const otherwise = compileBody(node.otherwise)
      return (frame, output) => (branches.find(({ test }) => truthy(test(frame)))?.write ?? otherwise)(frame, output)
    }
    case 'set': {
      const value = compileExpression(node.value)
      return (frame) => assign(node.target, value(frame), frame)
    }
    case 'capture': {
      const [write, filters] = [compileBody(node.body), compileExpression(node.filters)]
      return (frame, output) => {
        const inner = frame.inner()
        const captured: Value[] = []
        const jump = write(inner, captured)
        if (jump) return jump
        inner.locals.set(CAPTURED, joinOutput(captured))
        return node.target ? assign(node.target, filters(inner), frame) : void output.push(filters(inner))
      }
    }
    case 'with': {
      const bindings = node.bindings.map(([target, value]) => [target, compileExpression(value)] as const)
      const write = compileBody(node.body)
      return (frame, output) => {
        const inner = frame.inner()
        for (const [target, value] of bindings) assign(target, value(frame), inner)
        return write(inner, output)
      }
    }
    case 'macro': {
      const macro = compileMacro(node)
      return (frame) => void frame.locals.set(node.name, macro(frame))
    }
    case 'callBlock':
      return printing(compileCall(node.call, false, compileMacro(node.caller)))
    case 'for':
      return compileFor(node)
    case 'block':
      return compileBlockUse(node)
    case 'extends':
      return compileExtends(node.value)
    case 'include':
      return compileInclude(node)
    case 'import':
      return compileImport(node)
  }
}
