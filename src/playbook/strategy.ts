import { MusterError, type Position } from '../core/errors.ts'

/** Whether all hosts finish a task before any starts the next. It throws for a strategy that muster lacks. */
export function runsInLockstep(strategy: string, at: Position | undefined): boolean {
  const [, kind] = /^(?:ansible\.builtin\.)?(?:mitogen_)?(linear|debug|free|host_pinned)$/.exec(strategy) ?? []
  if (kind === undefined) {
    throw new MusterError(`unknown strategy "${strategy}"`, { at, hint: 'Use linear, free or host_pinned.' })
  }
  return kind === 'linear' || kind === 'debug'
}
