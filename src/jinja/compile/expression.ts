import { Float, type Value } from '../../core/value.ts'
import { numeric, tuple } from '../../python/objects.ts'
import { toText, truthy } from '../../python/text.ts'
import { checkLimit } from '../limits.ts'
import { embeddedTemplate } from '../old-forms/conditions.ts'
import { python2Order } from '../old-forms/old-playbook.ts'
import { getAttribute, getItem, getSlice } from '../runtime/access.ts'
import { dictOf, wrongType } from '../runtime/convert.ts'
import { type Frame, Site } from '../runtime/frame.ts'
import { globalOf } from '../runtime/globals.ts'
import { arithmetic, COMPARISONS, negate } from '../runtime/operators.ts'
import { deriving, joining, rearranging } from '../runtime/secrecy.ts'
import { Blank, Undefined } from '../runtime/undefined.ts'
import { placed } from '../syntax/source.ts'
import type { Expr } from '../syntax/tree.ts'
import { compileApplication, compileCall } from './call.ts'

export type Evaluator = (frame: Frame) => Value

/** With `embedded`, a quoted string that holds `{{ }}` is itself a template, as in conditions and lookups' terms. */
export function compileExpression(node: Expr, embedded = false): Evaluator {
  const evaluate = evaluatorOf(node, embedded)
  return (frame) => {
    try {
      return evaluate(frame)
    } catch (error) {
      throw placed(error, frame.source, node)
    }
  }
}

function evaluatorOf(node: Expr, embedded: boolean): Evaluator {
  const compile = (inner: Expr) => compileExpression(inner, embedded)
  switch (node.kind) {
    case 'constant':
      return (embedded && embeddedTemplate(node.value, node)) || (() => node.value)
    case 'name':
      return (frame) => {
        const variable = frame.get(node.name)
        if (variable !== undefined) return variable
        return globalOf(node.name, frame) ?? new Undefined({ site: new Site(frame, node), missing: node.name })
      }
    case 'list':
    case 'tuple':
    case 'concat': {
      const items = node.items.map(compile)
      const build = { list: (values: Value[]) => values, tuple, concat }[node.kind]
      return (frame) => build(items.map((item) => item(frame)))
    }
    case 'dict': {
      const pairs = node.pairs.map(([key, value]) => [compile(key), compile(value)] as const)
      return (frame) => dictOf(pairs.map(([key, value]) => [key(frame), value(frame)]))
    }
    case 'attribute': {
      const input = compile(node.input)
      return (frame) => getAttribute(input(frame), node.name, new Site(frame, node))
    }
    case 'item': {
      const [input, key] = [compile(node.input), compile(node.key)]
      return (frame) => getItem(input(frame), key(frame), new Site(frame, node))
    }
    case 'slice': {
      const input = compile(node.input)
      const bounds = node.bounds.map((bound) => bound && compile(bound))
      return (frame) => {
        const [whole, limits] = [input(frame), bounds.map((bound) => bound?.(frame))]
        return rearranging([whole], () => getSlice(whole, limits))
      }
    }
    case 'not':
    case 'negative':
    case 'positive': {
      const input = compile(node.input)
      const apply = { not: (value: Value) => !truthy(value), negative: negate, positive }[node.kind]
      return (frame) => apply(input(frame))
    }
    case 'arithmetic': {
      const [left, right] = [compile(node.left), compile(node.right)]
      return (frame) => {
        const [a, b] = [left(frame), right(frame)]
        return (Array.isArray(a) ? rearranging : deriving)([a, b], () => arithmetic(node.operator, a, b))
      }
    }
    case 'and':
    case 'or': {
      const [left, right] = [compile(node.left), compile(node.right)]
      return (frame) => {
        const first = left(frame)
        return truthy(first) === (node.kind === 'or') ? first : right(frame)
      }
    }
    case 'comparison': {
      const first = compile(node.left)
      const chain = node.chain.map(
        ([operator, right]) => [COMPARISONS[operator], compile(right), /[<>]/.test(operator)] as const,
      )
      return (frame) => {
        let left = first(frame)
        for (const [holds, next, orders] of chain) {
          const right = next(frame)
          const mixed = orders && typeof left !== typeof right && python2Order(left, right, new Site(frame, node))
          if (!(mixed ? holds(...mixed) : holds(left, right))) return false
          left = right
        }
        return true
      }
    }
    case 'conditional': {
      const [test, yes] = [compile(node.test), compile(node.yes)]
      const no: Evaluator = node.no ? compile(node.no) : (frame) => new Blank(new Site(frame, node))
      return (frame) => (truthy(test(frame)) ? yes(frame) : no(frame))
    }
    case 'call':
      return compileCall(node, embedded)
    case 'filter':
    case 'test':
      return compileApplication(node, embedded)
  }
}

const positive = (value: Value) => (value instanceof Float ? value : (numeric(value) ?? wrongType('a number', value)))

function concat(values: Value[]): string {
  const text = joining(values, () => values.reduce<string>((joined, value) => joined + toText(value), ''))
  checkLimit('characters of generated text', text.length)
  return text
}
