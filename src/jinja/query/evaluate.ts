// The package's own evaluator works on JavaScript objects: it would lose floats and key order, force every lazy
// variable of `hostvars`, and answer `constructor`. So only its parser is used.
import { heedNowAndThen } from '../../computing/heed.ts'
import type { Value } from '../../core/value.ts'
import { parseJson } from '../../python/json.ts'
import { compare } from '../../python/order.ts'
import { equal, truthy } from '../../python/text.ts'
import { getSlice } from '../runtime/access.ts'
import { callFunction, typeOf } from './functions.ts'
import type { Query } from './tree.ts'

const isTrue = (value: Value) => typeOf(value) === 'number' || truthy(value)

function compared(operator: string, a: Value, b: Value): Value {
  if (operator === 'EQ' || operator === 'NE') return (typeOf(a) === typeOf(b) && equal(a, b)) === (operator === 'EQ')
  if (![a, b].every((value) => ['number', 'string'].includes(typeOf(value)))) return null
  const order = compare(a, b)
  return order === 0 ? operator.endsWith('E') : order < 0 === operator.startsWith('L')
}

function project(items: Value, each: Query, test?: Query): Value {
  if (!Array.isArray(items)) return null
  const kept = test ? items.filter((item) => isTrue(search(test, item))) : items
  return kept.map((item) => search(each, item)).filter((item) => item !== null)
}

export function search(query: Query, value: Value): Value {
  heedNowAndThen()
  switch (query.type) {
    case 'Identity':
    case 'Current':
      return value
    case 'Literal':
      return typeof query.value === 'string' ? query.value : parseJson(JSON.stringify(query.value))
    case 'Field':
      return (value instanceof Map ? value.get(query.name) : null) ?? null
    case 'Index':
      return (Array.isArray(value) ? value.at(query.value) : null) ?? null
    case 'Slice':
      return Array.isArray(value) ? getSlice(value, query.children) : null
    case 'Subexpression':
    case 'IndexExpression':
    case 'Pipe':
      return search(query.children[1], search(query.children[0], value))
    case 'Flatten': {
      const items = search(query.children[0], value)
      return Array.isArray(items) ? items.flat() : null
    }
    case 'Projection':
    case 'FilterProjection':
      return project(search(query.children[0], value), query.children[1], query.children.at(2))
    case 'ValueProjection': {
      const dict = search(query.children[0], value)
      return dict instanceof Map ? project([...dict.values()], query.children[1]) : null
    }
    case 'Comparator':
      return compared(query.name, search(query.children[0], value), search(query.children[1], value))
    case 'NotExpression':
      return !isTrue(search(query.children[0], value))
    case 'OrExpression':
    case 'AndExpression': {
      const first = search(query.children[0], value)
      return isTrue(first) === (query.type === 'OrExpression') ? first : search(query.children[1], value)
    }
    case 'MultiSelectList':
      return value === null ? null : query.children.map((child) => search(child, value))
    case 'MultiSelectHash':
      return value === null ? null : new Map(query.children.map((pair) => [pair.name, search(pair.value, value)]))
    case 'ExpressionReference':
      return null
    case 'Function': {
      const args = query.children.map((child) =>
        child.type === 'ExpressionReference' ? (item: Value) => search(child.children[0], item) : search(child, value),
      )
      return callFunction(query.name, args)
    }
  }
}
