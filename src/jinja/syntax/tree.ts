import type { Scalar } from '../../core/value.ts'

/** Offsets in a template's text. */
export interface Span {
  readonly start: number
  readonly end: number
}

type Node<Kind extends string, Fields = unknown> = Span & { readonly kind: Kind } & Readonly<Fields>

export type Arithmetic = '+' | '-' | '*' | '/' | '//' | '%' | '**'
export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in'

export interface Arguments {
  readonly positional: readonly Expr[]
  readonly named: readonly (readonly [string, Expr])[]
  /** `*list` and `**dict`. */
  readonly morePositional?: Expr | undefined
  readonly moreNamed?: Expr | undefined
}

/** A filter or a test, applied to its input. */
export type Application = Node<'filter' | 'test', { input: Expr; name: string; nameSpan: Span; args: Arguments }>
export type CallExpr = Node<'call', { callee: Expr; args: Arguments }>

export type Expr =
  | Node<'constant', { value: Scalar }>
  | Node<'name', { name: string }>
  | Node<'list' | 'tuple' | 'concat', { items: readonly Expr[] }>
  | Node<'dict', { pairs: readonly (readonly [Expr, Expr])[] }>
  | Node<'attribute', { input: Expr; name: string }>
  | Node<'item', { input: Expr; key: Expr }>
  | Node<'slice', { input: Expr; bounds: readonly (Expr | undefined)[] }>
  | Node<'not' | 'negative' | 'positive', { input: Expr }>
  | Node<'arithmetic', { operator: Arithmetic; left: Expr; right: Expr }>
  | Node<'and' | 'or', { left: Expr; right: Expr }>
  | Node<'comparison', { left: Expr; chain: readonly (readonly [Comparison, Expr])[] }>
  | Node<'conditional', { test: Expr; yes: Expr; no: Expr | undefined }>
  | Application
  | CallExpr

/** The name by which the filters of a `filter` or `set` block read the block's output. No template can write it. */
export const CAPTURED = '<captured>'

export type AssignmentTarget =
  | Node<'variable', { name: string }>
  | Node<'member', { name: string; member: string }>
  | Node<'unpack', { targets: readonly AssignmentTarget[] }>

export type Body = readonly Statement[]
export type Parameter = readonly [name: string, fallback: Expr | undefined]

export type Macro = Node<'macro', { name: string; parameters: readonly Parameter[]; body: Body }>
export type Block = Node<'block', { name: string; body: Body }>
export type For = Node<
  'for',
  { target: AssignmentTarget; source: Expr; test: Expr | undefined; recursive: boolean; body: Body; otherwise: Body }
>
export type Import = Node<
  'import',
  /** Either the whole template under one name, or some of its names, each perhaps renamed. */
  { file: Expr; names: string | readonly (readonly [theirs: string, ours: string])[]; withContext: boolean }
>
export type Include = Node<'include', { file: Expr; ignoreMissing: boolean; withContext: boolean }>

export type Statement =
  | Node<'text', { text: string }>
  | Node<'output' | 'do' | 'extends', { value: Expr }>
  | Node<'if', { branches: readonly (readonly [Expr, Body])[]; otherwise: Body }>
  | Node<'set', { target: AssignmentTarget; value: Expr }>
  | Node<'capture', { target: AssignmentTarget | undefined; filters: Expr; body: Body }>
  | Node<'with', { bindings: readonly (readonly [AssignmentTarget, Expr])[]; body: Body }>
  | Node<'callBlock', { call: CallExpr; caller: Macro }>
  | Node<'break' | 'continue'>
  | For
  | Macro
  | Block
  | Import
  | Include

export type AnyNode = Expr | Statement | AssignmentTarget

const isNode = (part: object): part is AnyNode => 'kind' in part

/** The nodes directly inside a node, or inside a list of them. */
export function childrenOf(parent: object): AnyNode[] {
  return Object.values(parent).flatMap((part: unknown) => {
    if (typeof part !== 'object' || part === null) return []
    return isNode(part) ? [part] : childrenOf(part)
  })
}
