import { entryOf } from '../../core/entry-of.ts'
import { MusterError } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { equal, truthy } from '../../python/text.ts'
import { deeper } from '../limits.ts'
import { itemsOf } from '../runtime/convert.ts'
import { joinOutput, outputText } from '../runtime/finish.ts'
import type { Frame } from '../runtime/frame.ts'
import { Callable, takes } from '../runtime/routine.ts'
import { deriving, fallsApart } from '../runtime/secrecy.ts'
import type { For } from '../syntax/tree.ts'
import { compileExpression } from './expression.ts'
import { assign, compileBody, outputOf, type Writer } from './statement.ts'

/** The variable `loop`. Calling it runs a recursive loop over other items. */
class Loop extends Callable {
  override readonly typeName = 'LoopContext'
  readonly all: readonly Value[]
  readonly depth: number
  index = 0
  #lastSeen: Value | undefined

  constructor(all: readonly Value[], depth: number, recurse: (source: Value) => Value) {
    super('loop', (call) => takes('items', (_: null, items) => recurse(items))(null, call))
    this.all = all
    this.depth = depth
  }

  changed(seen: Value): boolean {
    const same = this.#lastSeen !== undefined && equal(this.#lastSeen, seen)
    this.#lastSeen = seen
    return !same
  }

  override items(): Value[] {
    return [...this.all]
  }

  override attribute(name: string): Value | undefined {
    return entryOf(ATTRIBUTES, name)?.(this)
  }
}

const ATTRIBUTES: Readonly<Record<string, (loop: Loop) => Value | undefined>> = {
  index: ({ index }) => index + 1,
  index0: ({ index }) => index,
  revindex: ({ index, all }) => all.length - index,
  revindex0: ({ index, all }) => all.length - index - 1,
  first: ({ index }) => index === 0,
  last: ({ index, all }) => index === all.length - 1,
  length: ({ all }) => all.length,
  depth: ({ depth }) => depth + 1,
  depth0: ({ depth }) => depth,
  previtem: ({ index, all }) => all[index - 1],
  nextitem: ({ index, all }) => all[index + 1],
  changed: (loop) => new Callable('changed', ({ args }) => loop.changed([...args])),
  cycle: (loop) =>
    new Callable('cycle', ({ args }) => {
      if (args.length === 0) throw new MusterError('cycle needs at least one item')
      return args[loop.index % args.length] ?? null
    }),
}

export function compileFor(node: For): Writer {
  const source = compileExpression(node.source)
  const test = node.test && compileExpression(node.test)
  const [write, otherwise] = [compileBody(node.body), compileBody(node.otherwise)]

  function turn(frame: Frame, item: Value): Frame {
    frame.run.step()
    const inner = frame.inner()
    assign(node.target, item, inner)
    return inner
  }

  const over =
    (all: Value, depth: number): Writer =>
    (frame, output) => {
      const items = itemsOf(all).filter((item) => !test || truthy(test(turn(frame, item))))
      if (items.length === 0) return otherwise(frame.inner(), output)
      const loop = new Loop(items, depth, (more) => {
        if (node.recursive) return deeper(() => joinOutput(outputOf(over(more, depth + 1), frame)))
        throw new MusterError('this loop cannot call itself', { hint: 'End its "for" tag with the word "recursive".' })
      })
      for (const [index, item] of items.entries()) {
        loop.index = index
        const inner = turn(frame, item)
        inner.locals.set('loop', loop)
        if (write(inner, output) === 'break') break
      }
    }

  return (frame, output) => {
    const all = source(frame)
    const before = output.length
    const jump = over(all, 0)(frame, output)
    // A loop over a secret's characters prints each of them apart, so it is the whole that must be masked.
    if (fallsApart(all)) deriving([all, frame.source.text], () => output.slice(before).map(outputText).join(''))
    return jump
  }
}
