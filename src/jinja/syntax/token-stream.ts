import { checkLimit } from '../limits.ts'
import type { Token } from './lexer.ts'
import { TemplateSyntaxError } from './source.ts'
import type { Span } from './tree.ts'

export class TokenStream {
  readonly #tokens: readonly Token[]
  readonly #end: Token
  #index = 0
  #depth = 0

  constructor(tokens: readonly Token[]) {
    const { start = 0, end = 0 } = tokens.at(-1) ?? {}
    this.#tokens = tokens
    this.#end = { kind: 'end', text: '', start, end }
  }

  peek(ahead = 0): Token {
    return this.#tokens[this.#index + ahead] ?? this.#end
  }

  next(): Token {
    return this.#tokens[this.#index++] ?? this.#end
  }

  /** Whether this keyword or operator comes next. */
  sees(word: string, ahead = 0): boolean {
    const { kind, text } = this.peek(ahead)
    return text === word && (kind === 'name' || kind === 'operator')
  }

  /** Steps over these keywords or operators, if all of them come next. */
  takes(...words: string[]): boolean {
    const found = words.every((word, ahead) => this.sees(word, ahead))
    if (found) this.#index += words.length
    return found
  }

  takesOneOf<Word extends string>(words: readonly Word[]): Word | undefined {
    return words.find((word) => this.takes(word))
  }

  expect(word: string): void {
    if (!this.takes(word)) this.fail(`"${word}"`)
  }

  expectKind(kind: Token['kind']): Token {
    if (this.peek().kind === kind) return this.next()
    return this.fail(kind === 'name' ? 'a name' : kind === 'end' ? 'the end' : `"${kind}"`)
  }

  /** From `first` to the last token taken. */
  since(first: Span): Span {
    return { start: first.start, end: this.peek(-1).end }
  }

  nested<Result>(parse: () => Result): Result {
    checkLimit('levels of brackets and blocks', ++this.#depth)
    const result = parse()
    this.#depth--
    return result
  }

  fail(wanted: string): never {
    const token = this.peek()
    const found = token.kind === 'end' ? 'the end' : token.kind === 'string' ? 'quoted text' : `"${token.text}"`
    throw new TemplateSyntaxError(`expected ${wanted}, but found ${found}`, token, this.#advice())
  }

  #advice(): string | undefined {
    if (this.sees('=')) return 'To compare two values, write "==".'
    if (this.sees('|') && this.sees('|', -1)) return 'Write "or".'
    const doubled = this.#tokens.some((_, index) => [0, 1].every((step) => this.sees('{', index + step - this.#index)))
    return doubled ? 'Inside an expression, write a variable without {{ }}, and join text with "~".' : undefined
  }
}
