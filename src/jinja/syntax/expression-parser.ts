import { Float, type Scalar } from '../../core/value.ts'
import { integer } from '../../python/objects.ts'
import { TemplateSyntaxError } from './source.ts'
import type { TokenStream } from './token-stream.ts'
import type { Arguments, Arithmetic, Comparison, Expr } from './tree.ts'

type Parser = (tokens: TokenStream) => Expr

const NO_ARGUMENTS: Arguments = { positional: [], named: [] }
const CONSTANTS: ReadonlyMap<string, Scalar> = new Map(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
)

export const isConstantName = (name: string) => CONSTANTS.has(name)

/** One expression, or several with commas between, which make a tuple. */
export function expressionList(tokens: TokenStream, element: Parser = expression): Expr {
  const first = element(tokens)
  if (!tokens.sees(',')) return first
  const items = [first]
  const ended = () => tokens.sees(')') || ['}}', '%}', 'end'].includes(tokens.peek().kind)
  while (tokens.takes(',') && !ended()) items.push(element(tokens))
  return { kind: 'tuple', items, ...tokens.since(first) }
}

export function expression(tokens: TokenStream): Expr {
  return tokens.nested(() => {
    let yes = disjunction(tokens)
    while (tokens.takes('if')) {
      const test = disjunction(tokens)
      const no = tokens.takes('else') ? expression(tokens) : undefined
      yes = { kind: 'conditional', test, yes, no, ...tokens.since(yes) }
    }
    return yes
  })
}

function logic(kind: 'and' | 'or', tokens: TokenStream, operand: Parser): Expr {
  let left = operand(tokens)
  while (tokens.takes(kind)) left = { kind, left, right: operand(tokens), ...tokens.since(left) }
  return left
}

export const disjunction: Parser = (tokens) => logic('or', tokens, conjunction)
const conjunction: Parser = (tokens) => logic('and', tokens, negation)

function negation(tokens: TokenStream): Expr {
  const first = tokens.peek()
  return tokens.takes('not') ? { kind: 'not', input: negation(tokens), ...tokens.since(first) } : comparison(tokens)
}

function comparison(tokens: TokenStream): Expr {
  const left = sum(tokens)
  const chain: [Comparison, Expr][] = []
  const next = (): Comparison | undefined =>
    tokens.takes('not', 'in') ? 'not in' : tokens.takesOneOf(['==', '!=', '<', '<=', '>', '>=', 'in'])
  for (let operator = next(); operator; operator = next()) chain.push([operator, sum(tokens)])
  return chain.length > 0 ? { kind: 'comparison', left, chain, ...tokens.since(left) } : left
}

function arithmetic(operators: readonly Arithmetic[], tokens: TokenStream, operand: Parser): Expr {
  let left = operand(tokens)
  for (let operator = tokens.takesOneOf(operators); operator; operator = tokens.takesOneOf(operators)) {
    left = { kind: 'arithmetic', operator, left, right: operand(tokens), ...tokens.since(left) }
  }
  return left
}

const sum: Parser = (tokens) => arithmetic(['+', '-'], tokens, concatenation)
const product: Parser = (tokens) => arithmetic(['*', '/', '//', '%'], tokens, power)
const power: Parser = (tokens) => arithmetic(['**'], tokens, () => applications(tokens, signed(tokens)))

function concatenation(tokens: TokenStream): Expr {
  const first = product(tokens)
  const items = [first]
  while (tokens.takes('~')) items.push(product(tokens))
  return items.length > 1 ? { kind: 'concat', items, ...tokens.since(first) } : first
}

function signed(tokens: TokenStream): Expr {
  const first = tokens.peek()
  const sign = tokens.takesOneOf(['-', '+'])
  if (!sign) return accesses(tokens, primary(tokens))
  return { kind: sign === '-' ? 'negative' : 'positive', input: signed(tokens), ...tokens.since(first) }
}

export function commaSeparated<Item>(tokens: TokenStream, close: string, item: () => Item): Item[] {
  const items: Item[] = []
  while (!tokens.takes(close)) {
    items.push(item())
    if (!tokens.sees(close) && !tokens.takes(',')) tokens.fail(`"," or "${close}"`)
  }
  return items
}

const integerOf = (text: string) => integer(BigInt(text.replaceAll('_', '')))

function primary(tokens: TokenStream): Expr {
  const first = tokens.peek()
  const constant = (value: Scalar): Expr => ({ kind: 'constant', value, ...tokens.since(first) })
  if (first.kind === 'integer') return constant(integerOf(tokens.next().text))
  if (first.kind === 'float') return constant(new Float(Number(tokens.next().text.replaceAll('_', ''))))
  if (first.kind === 'name') {
    const value = CONSTANTS.get(tokens.next().text)
    return value === undefined ? { kind: 'name', name: first.text, ...tokens.since(first) } : constant(value)
  }
  if (first.kind === 'string') {
    let text = ''
    while (tokens.peek().kind === 'string') text += tokens.next().text
    return constant(text)
  }
  if (tokens.takes('(', ')')) return { kind: 'tuple', items: [], ...tokens.since(first) }
  if (tokens.takes('(')) {
    const inner = expressionList(tokens)
    tokens.expect(')')
    return { ...inner, ...tokens.since(first) }
  }
  if (tokens.takes('[')) {
    return { kind: 'list', items: commaSeparated(tokens, ']', () => expression(tokens)), ...tokens.since(first) }
  }
  if (!tokens.takes('{')) tokens.fail('an expression')
  const pairs = commaSeparated(tokens, '}', () => {
    const key = expression(tokens)
    tokens.expect(':')
    return [key, expression(tokens)] as const
  })
  return { kind: 'dict', pairs, ...tokens.since(first) }
}

function accesses(tokens: TokenStream, first: Expr): Expr {
  let input = first
  for (;;) {
    if (tokens.takes('.')) {
      input = member(tokens, input)
    } else if (tokens.takes('[')) {
      input = subscript(tokens, input)
    } else if (tokens.sees('(')) {
      input = { kind: 'call', callee: input, args: argumentList(tokens), ...tokens.since(input) }
    } else {
      return input
    }
  }
}

function member(tokens: TokenStream, input: Expr): Expr {
  if (tokens.peek().kind === 'integer') return { kind: 'item', input, key: primary(tokens), ...tokens.since(input) }
  return { kind: 'attribute', input, name: tokens.expectKind('name').text, ...tokens.since(input) }
}

function subscript(tokens: TokenStream, input: Expr): Expr {
  const bound = () => (tokens.sees(':') || tokens.sees(']') ? undefined : expressionList(tokens))
  const bounds = [bound()]
  while (bounds.length < 3 && tokens.takes(':')) bounds.push(bound())
  const key = bounds.length === 1 ? (bounds[0] ?? tokens.fail('an index or a key')) : undefined
  tokens.expect(']')
  return key
    ? { kind: 'item', input, key, ...tokens.since(input) }
    : { kind: 'slice', input, bounds, ...tokens.since(input) }
}

function argumentList(tokens: TokenStream): Arguments {
  if (!tokens.takes('(')) return NO_ARGUMENTS
  const positional: Expr[] = []
  const named: [string, Expr][] = []
  let morePositional: Expr | undefined
  let moreNamed: Expr | undefined
  commaSeparated(tokens, ')', () => {
    const first = tokens.peek()
    if (moreNamed) tokens.fail('")"')
    if (tokens.takes('**')) moreNamed = expression(tokens)
    else if (!morePositional && tokens.takes('*')) morePositional = expression(tokens)
    else if (first.kind === 'name' && tokens.takes(first.text, '=')) {
      if (named.some(([name]) => name === first.text)) {
        throw new TemplateSyntaxError(`${first.text} is given twice`, first)
      }
      named.push([first.text, expression(tokens)])
    } else if (named.length > 0 || morePositional) tokens.fail('NAME=VALUE')
    else positional.push(expression(tokens))
  })
  return { positional, named, morePositional, moreNamed }
}

function dottedName(tokens: TokenStream) {
  const first = tokens.expectKind('name')
  let name = first.text
  while (tokens.takes('.')) name += `.${tokens.expectKind('name').text}`
  return { name, nameSpan: tokens.since(first) }
}

export function filter(tokens: TokenStream, input: Expr): Expr {
  return { kind: 'filter', input, ...dottedName(tokens), args: argumentList(tokens), ...tokens.since(input) }
}

/** A test's one argument needs no brackets: `n is divisibleby 3`. */
function testArguments(tokens: TokenStream): Arguments {
  const startsValue =
    ['name', 'string', 'integer', 'float'].includes(tokens.peek().kind) || tokens.sees('[') || tokens.sees('{')
  if (!startsValue || ['else', 'or', 'and', 'if'].some((word) => tokens.sees(word))) return argumentList(tokens)
  if (tokens.sees('is')) {
    throw new TemplateSyntaxError('tests cannot be chained', tokens.peek(), 'Join them with "and".')
  }
  return { positional: [accesses(tokens, primary(tokens))], named: [] }
}

function test(tokens: TokenStream, input: Expr): Expr {
  const negated = tokens.takes('not')
  const tested: Expr = {
    kind: 'test',
    input,
    ...dottedName(tokens),
    args: testArguments(tokens),
    ...tokens.since(input),
  }
  return negated ? { kind: 'not', input: tested, ...tokens.since(input) } : tested
}

function applications(tokens: TokenStream, first: Expr): Expr {
  let input = first
  for (;;) {
    if (tokens.takes('|')) {
      input = filter(tokens, input)
    } else if (tokens.takes('is')) {
      input = test(tokens, input)
    } else if (tokens.sees('(')) {
      input = { kind: 'call', callee: input, args: argumentList(tokens), ...tokens.since(input) }
    } else {
      return input
    }
  }
}
