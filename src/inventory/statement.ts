import type { Position } from '../core/errors.ts'
import type { Variables } from '../core/value.ts'

/** One thing that a source says. A source is read whole before any of it is applied. */
export type Statement =
  | { readonly kind: 'host'; readonly name: string; readonly group?: string; readonly variables?: Variables }
  | { readonly kind: 'group'; readonly name: string; readonly variables?: Variables }
  | { readonly kind: 'child'; readonly name: string; readonly parent: string; readonly at?: Position }
