import { didYouMean } from '../../core/nearest.ts'
import { type Dialect, readHeader } from './dialect.ts'
import { commaSeparated, disjunction, expression, expressionList, filter, isConstantName } from './expression-parser.ts'
import { lexExpression, lexTemplate, type Token } from './lexer.ts'
import { TemplateSyntaxError } from './source.ts'
import { TokenStream } from './token-stream.ts'
import { type AssignmentTarget, type Body, CAPTURED, type Expr, type Parameter, type Statement } from './tree.ts'

export function parseTemplate(text: string, base: Dialect): Body {
  const { dialect, start } = readHeader(text, base)
  return statements(new TokenStream(lexTemplate(text, start, dialect)), [])
}

export function parseExpression(text: string): Expr {
  const tokens = new TokenStream(lexExpression(text))
  const parsed = expression(tokens)
  tokens.expectKind('end')
  return parsed
}

/** Stops at the end of the text, or just inside a tag whose name is one of `enders`. */
function statements(tokens: TokenStream, enders: readonly string[]): Statement[] {
  const body: Statement[] = []
  while (tokens.peek().kind !== 'end') {
    const first = tokens.next()
    if (first.kind === 'text') body.push({ ...first, kind: 'text' })
    else if (first.kind === '{{') {
      const value = expressionList(tokens)
      tokens.expectKind('}}')
      body.push({ kind: 'output', value, ...tokens.since(first) })
    } else if (enders.some((name) => tokens.sees(name))) break
    else {
      const tag = tokens.expectKind('name')
      body.push((TAGS.get(tag.text) ?? unknownTag(tag, enders))(tokens, tag))
      tokens.expectKind('%}')
    }
  }
  return body
}

function unknownTag(tag: Token, enders: readonly string[]): never {
  const open = enders.length > 0 ? `The open block ends with {% ${enders.at(-1)} %}.` : undefined
  if (/^(end|else$|elif$)/.test(tag.text)) {
    throw new TemplateSyntaxError(`"${tag.text}" belongs to no open block`, tag, open)
  }
  throw new TemplateSyntaxError(
    `unknown tag "${tag.text}"`,
    tag,
    didYouMean(tag.text, [...enders, ...TAGS.keys()]) ?? open,
  )
}

/** The rest of an opening tag and what follows it, up to its end tag or one of `dividers`. */
function section(tokens: TokenStream, tag: Token, ...dividers: string[]): Body {
  tokens.takes(':')
  tokens.expectKind('%}')
  const body = tokens.nested(() => statements(tokens, [...dividers, `end${tag.text}`]))
  if (tokens.peek().kind !== 'end') return body
  throw new TemplateSyntaxError(`this "${tag.text}" is never closed`, tag, `End it with {% end${tag.text} %}.`)
}

function lastSection(tokens: TokenStream, tag: Token): Body {
  const body = section(tokens, tag)
  tokens.next()
  return body
}

const elseSection = (tokens: TokenStream, tag: Token) => (tokens.next().text === 'else' ? lastSection(tokens, tag) : [])

function newName(tokens: TokenStream): string {
  if (isConstantName(tokens.peek().text)) tokens.fail('a name')
  return tokens.expectKind('name').text
}

function target(tokens: TokenStream): AssignmentTarget {
  const first = tokens.peek()
  const one = (): AssignmentTarget => {
    if (tokens.takes('(')) {
      const inner = tokens.nested(() => target(tokens))
      tokens.expect(')')
      return inner
    }
    const name = newName(tokens)
    if (!tokens.takes('.')) return { kind: 'variable', name, ...tokens.since(first) }
    return { kind: 'member', name, member: newName(tokens), ...tokens.since(first) }
  }
  const head = one()
  if (!tokens.sees(',')) return head
  const targets = [head]
  while (tokens.takes(',') && !['in', '=', ')'].some((word) => tokens.sees(word))) targets.push(one())
  return { kind: 'unpack', targets, ...tokens.since(first) }
}

function parameters(tokens: TokenStream): Parameter[] {
  tokens.expect('(')
  let optional = false
  return commaSeparated(tokens, ')', () => {
    const name = newName(tokens)
    optional ||= tokens.sees('=')
    if (optional) tokens.expect('=')
    return [name, optional ? expression(tokens) : undefined]
  })
}

function capture(tokens: TokenStream, tag: Token, into: AssignmentTarget | undefined): Statement {
  let filters: Expr = { kind: 'name', name: CAPTURED, ...tokens.since(tag) }
  if (!into) filters = filter(tokens, filters)
  while (tokens.takes('|')) filters = filter(tokens, filters)
  return { kind: 'capture', target: into, filters, ...tokens.since(tag), body: lastSection(tokens, tag) }
}

function contextChoice(tokens: TokenStream): boolean | undefined {
  if (tokens.takes('with', 'context')) return true
  return tokens.takes('without', 'context') ? false : undefined
}

const TAGS: ReadonlyMap<string, (tokens: TokenStream, tag: Token) => Statement> = new Map(
  Object.entries<(tokens: TokenStream, tag: Token) => Statement>({
    if(tokens, tag) {
      const branches: [Expr, Body][] = []
      do branches.push([expressionList(tokens, disjunction), section(tokens, tag, 'elif', 'else')])
      while (tokens.takes('elif'))
      return { kind: 'if', branches, otherwise: elseSection(tokens, tag), ...tokens.since(tag) }
    },
    for(tokens, tag) {
      if (tokens.sees('loop')) tokens.fail('a name other than loop')
      const each = target(tokens)
      tokens.expect('in')
      const source = expressionList(tokens, disjunction)
      const test = tokens.takes('if') ? expression(tokens) : undefined
      const head = { target: each, source, test, recursive: tokens.takes('recursive'), ...tokens.since(tag) }
      return { kind: 'for', ...head, body: section(tokens, tag, 'else'), otherwise: elseSection(tokens, tag) }
    },
    set(tokens, tag) {
      const into = target(tokens)
      if (!tokens.takes('=')) return capture(tokens, tag, into)
      return { kind: 'set', target: into, value: expressionList(tokens), ...tokens.since(tag) }
    },
    filter: (tokens, tag) => capture(tokens, tag, undefined),
    with(tokens, tag) {
      const bindings: [AssignmentTarget, Expr][] = []
      while (tokens.peek().kind !== '%}') {
        if (bindings.length > 0) tokens.expect(',')
        const into = target(tokens)
        tokens.expect('=')
        bindings.push([into, expression(tokens)])
      }
      return { kind: 'with', bindings, ...tokens.since(tag), body: lastSection(tokens, tag) }
    },
    // In Ansible this tag is a scope and escapes nothing.
    autoescape(tokens, tag) {
      expression(tokens)
      return { kind: 'with', bindings: [], ...tokens.since(tag), body: lastSection(tokens, tag) }
    },
    macro(tokens, tag) {
      const head = { name: newName(tokens), parameters: parameters(tokens), ...tokens.since(tag) }
      return { kind: 'macro', ...head, body: lastSection(tokens, tag) }
    },
    call(tokens, tag) {
      const head = { name: 'caller', parameters: tokens.sees('(') ? parameters(tokens) : [], ...tokens.since(tag) }
      const call = expression(tokens)
      if (call.kind !== 'call') throw new TemplateSyntaxError('expected a call of a macro', call)
      const span = tokens.since(tag)
      return { kind: 'callBlock', call, caller: { kind: 'macro', ...head, body: lastSection(tokens, tag) }, ...span }
    },
    block(tokens, tag) {
      const name = newName(tokens)
      tokens.takes('scoped')
      const block: Statement = { kind: 'block', name, ...tokens.since(tag), body: lastSection(tokens, tag) }
      tokens.takes(name)
      return block
    },
    include(tokens, tag) {
      const head = { file: expression(tokens), ignoreMissing: tokens.takes('ignore', 'missing') }
      return { kind: 'include', ...head, withContext: contextChoice(tokens) ?? true, ...tokens.since(tag) }
    },
    import(tokens, tag) {
      const file = expression(tokens)
      tokens.expect('as')
      return {
        kind: 'import',
        file,
        names: newName(tokens),
        withContext: contextChoice(tokens) ?? false,
        ...tokens.since(tag),
      }
    },
    from(tokens, tag) {
      const file = expression(tokens)
      tokens.expect('import')
      const names: [string, string][] = []
      do {
        const theirs = newName(tokens)
        names.push([theirs, tokens.takes('as') ? newName(tokens) : theirs])
      } while (tokens.takes(',') && !tokens.sees('context', 1))
      return { kind: 'import', file, names, withContext: contextChoice(tokens) ?? false, ...tokens.since(tag) }
    },
    extends: (tokens, tag) => ({ kind: 'extends', value: expression(tokens), ...tokens.since(tag) }),
    print: (tokens, tag) => ({ kind: 'output', value: expression(tokens), ...tokens.since(tag) }),
    do: (tokens, tag) => ({ kind: 'do', value: expressionList(tokens), ...tokens.since(tag) }),
    break: (tokens, tag) => ({ kind: 'break', ...tokens.since(tag) }),
    continue: (tokens, tag) => ({ kind: 'continue', ...tokens.since(tag) }),
  }),
)
