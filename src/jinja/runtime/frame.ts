import { heedOften } from '../../computing/heed.ts'
import type { Position } from '../../core/errors.ts'
import type { Value } from '../../core/value.ts'
import { checkLimit } from '../limits.ts'
import type { Dialect } from '../syntax/dialect.ts'
import { locate, type Source } from '../syntax/source.ts'
import type { Expr, Span } from '../syntax/tree.ts'
import { privateCopy } from './lazy.ts'
import { noteUnsteady } from './remembered.ts'
import type { Scope } from './scope.ts'

type VariableReader = (name: string, scope: Scope) => Value | undefined

/** One run of a template, with all that it includes. */
export class Run {
  readonly scope: Scope
  readonly dialect: Dialect
  /** It may change lists and dictionaries in place, so it works on copies of those that it is given. */
  readonly mutates: boolean
  /** The template file that it began with, if any. */
  readonly file: string | undefined
  readonly #readVariable: VariableReader
  readonly #variables = new Map<string, Value>()
  #steps = 0

  constructor(scope: Scope, readVariable: VariableReader, dialect: Dialect, mutates: boolean, file?: string) {
    this.scope = scope
    this.#readVariable = readVariable
    this.dialect = dialect
    this.mutates = mutates
    this.file = file
  }

  variable(name: string): Value | undefined {
    const known = this.#variables.get(name)
    if (known !== undefined) return known
    const read = this.#readVariable(name, this.scope)
    if (read === undefined) return undefined
    const value = this.own(read)
    this.#variables.set(name, value)
    return value
  }

  own(value: Value): Value {
    return this.mutates ? privateCopy(value) : value
  }

  step(): void {
    checkLimit('loop turns and macro calls in one template', ++this.#steps)
    heedOften()
  }
}

/** Writes a `{% block %}` as seen from `frame`. */
export type BlockWriter = (frame: Frame, inherited: readonly BlockWriter[]) => Value[]

/** The state of `{% extends %}`, which a template shares with those above it. */
export interface Inheritance {
  /** Each block's versions, the most derived first. */
  readonly blocks: Map<string, BlockWriter[]>
  /** Set once the running template has named its parent. What it prints from then on is dropped. */
  parent: { readonly source: Source; readonly outputBefore: number } | undefined
}

/** The names that a template has set, in one loop turn, macro call or block. */
export class Frame {
  readonly run: Run
  readonly source: Source
  readonly locals = new Map<string, Value>()
  inheritance: Inheritance | undefined
  readonly #outer: Frame | undefined

  constructor(run: Run, source: Source, outer?: Frame) {
    this.run = run
    this.source = source
    this.inheritance = outer?.inheritance
    this.#outer = outer
  }

  inner(source = this.source): Frame {
    return new Frame(this.run, source, this)
  }

  get(name: string): Value | undefined {
    const local = this.locals.get(name)
    if (local !== undefined) return local
    return this.#outer ? this.#outer.get(name) : this.run.variable(name)
  }

  names(): string[] {
    return [...this.locals.keys(), ...(this.#outer ?? this.run.scope).names()]
  }
}

/** A place in a running template. Its details are worked out only for an error or a warning. */
export class Site {
  readonly frame: Frame
  readonly span: Expr | Span

  constructor(frame: Frame, span: Expr | Span) {
    this.frame = frame
    this.span = span
  }

  get scope(): Scope {
    return this.frame.run.scope
  }

  get at(): Position | undefined {
    return locate(this.frame.source, this.span)
  }

  /** How the value that is being looked into was written. */
  get subject(): string {
    const node = this.span
    if ('kind' in node && node.kind !== 'attribute' && node.kind !== 'item') return 'an item'
    const { start, end } = 'input' in node ? node.input : node
    return this.frame.source.text.slice(start, end)
  }

  /** The variable that the expression starts from. */
  get root(): string | undefined {
    let node = this.span
    while ('input' in node || 'callee' in node) node = 'input' in node ? node.input : node.callee
    return 'name' in node ? node.name : undefined
  }

  warn(message: string, hint?: string): void {
    noteUnsteady()
    this.scope.surroundings.warn({ severity: 'warning', message, hint, at: this.at })
  }
}
