import { MusterError } from '../../core/errors.ts'
import { limitTerms } from '../../inventory/patterns.ts'
import { readBatchSize } from '../../stack/roll/batch-size.ts'

export interface RollFlags {
  readonly replace?: boolean | undefined
  readonly resize?: boolean | undefined
  readonly recreate?: string[] | undefined
  readonly batch?: string | undefined
  readonly 'destroy-first'?: boolean | undefined
  readonly force?: boolean | undefined
}

/** Refuses a flag that would have nothing to act on. */
export function readRollFlags(flags: RollFlags) {
  const { replace = false, resize = false, force = false, batch, 'destroy-first': destroyFirst = false } = flags
  const text = flags.recreate?.join(',')
  const recreate = text === undefined ? undefined : { text, terms: limitTerms(text) }
  if (flags.recreate?.some((pattern) => limitTerms(pattern).length === 0)) {
    throw new MusterError('--recreate is empty', { hint: 'Name a host or a group, or "all".' })
  }
  if (destroyFirst && !replace && !recreate) throw new MusterError('--destroy-first needs --replace or --recreate')
  const changesHosts = replace || resize || recreate !== undefined
  if (batch !== undefined && !changesHosts) {
    throw new MusterError('--batch needs --replace, --recreate or --resize', {
      hint: 'To run a play on a few hosts at a time, give it "serial:".',
    })
  }
  const batchSize = batch === undefined ? undefined : readBatchSize(batch, '--batch')
  return { replace, resize, changesHosts, destroyFirst, force, recreate, batchSize }
}
