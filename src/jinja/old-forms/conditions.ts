// Old ways to write a condition, and templates inside expressions. Each still works, with a warning.
import { MusterError } from '../../core/errors.ts'
import { asBoolean, type Expression, type Value } from '../../core/value.ts'
import { parseLiteral } from '../../python/literal.ts'
import { truthy, typeName } from '../../python/text.ts'
import type { Evaluator } from '../compile/expression.ts'
import { compileBody, outputOf } from '../compile/statement.ts'
import { renderInline } from '../render.ts'
import { finish, joinOutput } from '../runtime/finish.ts'
import { Frame, Site } from '../runtime/frame.ts'
import { LazyDict } from '../runtime/lazy.ts'
import { type Scope, withVariables } from '../runtime/scope.ts'
import { INLINE_DIALECT } from '../syntax/dialect.ts'
import { parseExpression, parseTemplate } from '../syntax/parser.ts'
import type { Source } from '../syntax/source.ts'
import { survey } from '../syntax/survey.ts'
import type { Span } from '../syntax/tree.ts'
import { warnOfOldForm } from './values.ts'

function succeeds<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch (error) {
    if (error instanceof MusterError || error instanceof RangeError) return undefined
    throw error
  }
}

/** `lookup('file', '{{ folder }}/key')`. The quoted text is the author's own, so it may be run. */
export function embeddedTemplate(text: Value, span: Span): Evaluator | undefined {
  if (typeof text !== 'string' || !/\{[{%]/.test(text)) return undefined
  const body = succeeds(() => parseTemplate(text, INLINE_DIALECT))
  if (!body || !succeeds(() => survey(body))) return undefined
  const write = compileBody(body)
  return (frame) => {
    const site = new Site(frame, span)
    warnOfOldForm(site, '{{ }} inside a quoted string', `Write the variable without braces, and join text with "~".`)
    return joinOutput(outputOf(write, new Frame(frame.run, { text, at: site.at }, frame)))
  }
}

export function asVerdict(value: Value, { at, text }: Expression, scope: Scope): boolean {
  if (typeof value === 'boolean') return value
  // `-e debug=false` and `set_fact: debug=no` give text, which old releases read as the boolean.
  const verdict = truthy(value) && !(typeof value === 'string' && /^(?:false|no)$/i.test(value))
  if (text.trim() === '') warnOfOldForm({ scope, at }, 'an empty condition', 'Remove it.')
  else {
    const hint = 'Add "| bool" for words such as "no", or "is truthy" for anything that is not empty.'
    warnOfOldForm({ scope, at }, `a condition that gives ${typeName(value)} instead of true or false`, hint)
  }
  return verdict
}

export const isTemplatedCondition = (text: string): boolean =>
  /\{[{%]/.test(text) && !succeeds(() => parseExpression(text))

/** Runs a template, and says whether all that it read was written by the user. */
function renderTraced(template: Source, scope: Scope): { value: Value; authored: boolean } {
  let authored = true
  const get = (name: string) => {
    const raw = scope.get(name)
    const reachesOut = ['lookup', 'query', 'q', 'vars'].includes(name) || scope.surroundings.functions.has(name)
    if (raw === undefined ? reachesOut : raw instanceof LazyDict || !scope.isAuthored?.(name)) authored = false
    return raw
  }
  const value = finish(renderInline(template, { get, names: () => scope.names(), surroundings: scope.surroundings }))
  return { value, authored }
}

const endsInsideQuotes = (text: string) => /["']/.test(text.replace(/'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"/gs, ''))

/**
 * `when: "{{ rule }}"` and `when: "{{ count }} > 1"`. Ansible used to paste the text in and evaluate it all.
 * Only text that the user wrote is pasted here; anything else takes part as a value.
 */
export function templatedCondition(
  { text, at }: Expression,
  scope: Scope,
  evaluate: (expression: Expression, scope: Scope) => Value,
): Value {
  warnOfOldForm({ scope, at }, '{{ }} in a condition', 'A condition is an expression already: leave the braces out.')
  const body = parseTemplate(text, INLINE_DIALECT)
  const pieces = body.filter((node) => node.kind !== 'text' || node.text.trim() !== '')
  if (pieces.length === 1 || pieces.some(({ kind }) => kind !== 'text' && kind !== 'output')) {
    const { value, authored } = renderTraced({ text: text.trimEnd(), at }, scope)
    if (typeof value !== 'string') return value
    const verdict = value.trim() === '' ? false : asBoolean(value)
    return verdict ?? (authored ? evaluate({ text: value, at }, scope) : refuseText())
  }
  const values = new Map<string, Value>()
  let pasted = ''
  for (const node of body) {
    const written = text.slice(node.start, node.end)
    if (node.kind === 'text' || endsInsideQuotes(pasted)) pasted += written
    else {
      const { value, authored } = renderTraced({ text: written, at }, scope)
      const name = `__value_${values.size}`
      const isCode = authored && typeof value === 'string'
      if (!isCode) values.set(name, typeof value === 'string' ? (parseLiteral(value) ?? value) : value)
      pasted += isCode ? value : name
    }
  }
  return evaluate({ text: pasted, at }, withVariables(scope, values))
}

function refuseText(): never {
  throw new MusterError(
    'this condition gives text that came from a host, a lookup or set_fact, which is never evaluated',
    {
      hint: 'Compare the text with something, or add "| bool".',
    },
  )
}
