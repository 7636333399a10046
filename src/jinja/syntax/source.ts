import { MusterError, type Position } from '../../core/errors.ts'
import { positionWithin } from '../../yaml/positions.ts'
import type { Span } from './tree.ts'

/** A template's text, and where it was written: in a scalar at `at`, or as the whole of `file`. */
export interface Source {
  readonly text: string
  readonly at?: Position | undefined
  readonly file?: string
}

export function locate({ text, at, file }: Source, { start, end }: Span): Position | undefined {
  if (file === undefined) return positionWithin(at, text, start, end)
  const lines = text.slice(0, start).split('\n')
  const length = Math.max(1, text.slice(start, end).split('\n')[0]?.length ?? 0)
  return { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1, length }
}

/** A mistake in a template's own text, found before it runs. */
export class TemplateSyntaxError extends MusterError {
  readonly span: Span

  constructor(message: string, span: Span, hint?: string) {
    super(message, { hint })
    this.span = span
  }
}

/** Gives an error its place, unless it has one. */
export function placed(error: unknown, source: Source, span: Span = { start: 0, end: source.text.length }): unknown {
  // How JavaScript reports a full stack, or a string or list that is too long.
  if (error instanceof RangeError) {
    return placed(new MusterError('a value here is too large, too deeply nested or contains itself'), source, span)
  }
  if (error instanceof MusterError) {
    error.at ??= locate(source, error instanceof TemplateSyntaxError ? error.span : span)
  }
  return error
}
