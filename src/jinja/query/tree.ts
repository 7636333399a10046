import jmespath from 'jmespath'
import { MusterError, messageOf } from '../../core/errors.ts'
import type { Json } from '../../core/value.ts'

/** The syntax tree of the jmespath package. */
export type Query =
  | { type: 'Identity' | 'Current' }
  | { type: 'Field'; name: string }
  | { type: 'Index'; value: number }
  | { type: 'Literal'; value: Json }
  | { type: 'Slice'; children: (number | null)[] }
  | { type: 'Flatten' | 'NotExpression' | 'ExpressionReference'; children: [Query] }
  | { type: 'Subexpression' | 'IndexExpression' | 'Pipe' | 'OrExpression' | 'AndExpression'; children: [Query, Query] }
  | { type: 'Projection' | 'ValueProjection'; children: [Query, Query] }
  | { type: 'FilterProjection'; children: [Query, Query, Query] }
  | { type: 'Comparator'; name: 'EQ' | 'NE' | 'LT' | 'LTE' | 'GT' | 'GTE'; children: [Query, Query] }
  | { type: 'MultiSelectList'; children: Query[] }
  | { type: 'MultiSelectHash'; children: { name: string; value: Query }[] }
  | { type: 'Function'; name: string; children: Query[] }

declare module 'jmespath' {
  function compile(query: string): Query
}

const isWhole = (part: unknown): boolean =>
  part !== undefined && (typeof part !== 'object' || Object.values(part ?? {}).every(isWhole))

export function parseQuery(text: string): Query {
  try {
    const query = jmespath.compile(text)
    // The parser leaves a hole where a dot is followed by nothing that it knows.
    if (!isWhole(query)) throw new Error('a name is missing')
    return query
  } catch (cause) {
    throw new MusterError(`"${text}" is not a JMESPath query: ${messageOf(cause)}`, {
      hint: 'Text goes in single quotes, other values in backticks, and a key with odd characters in double quotes.',
      cause,
    })
  }
}
