import { AlreadyReported, EXIT, Interrupted } from '../../core/errors.ts'
import { endBatch } from '../../stack/roll/end-batch.ts'
import type { OpenStack } from './open-stack.ts'
import { type Pass, reportError, runStack } from './run-stack.ts'

/** Runs the file once, and once more for each further batch. Gives the last run that reached AWS. */
export async function rollOut(opened: OpenStack): Promise<Pass & { readonly isOwnFailure: boolean }> {
  const { roll, flags, invocation } = opened
  let pass = await runStack(opened)
  /** False between two runs, when what the last one made is in service. */
  let isOwnFailure = true
  const failed = (exit: Pass['outcome']['exit']) => ({
    ...pass,
    outcome: { ...pass.outcome, exit },
    played: { ...pass.played, succeeded: false },
  })
  try {
    while (!invocation.signal.aborted && (await endBatch(roll, pass.run, pass.played, invocation.emit))) {
      isOwnFailure = false
      const next = await runStack(opened, pass)
      if (next.run.sites.length === 0) return { ...failed(next.outcome.exit || EXIT.failed), isOwnFailure }
      pass = next
      isOwnFailure = true
    }
    if (pass.played.succeeded && pass.run.roll.admitted.size > 0) invocation.signal.throwIfAborted()
  } catch (error) {
    if (!(error instanceof Interrupted || error instanceof AlreadyReported)) reportError(error, flags, invocation)
    pass = failed(error instanceof Interrupted ? EXIT[error.signal] : EXIT.failed)
  }
  if (!pass.played.succeeded && isOwnFailure) pass.run.roll.announce('stopped')
  return { ...pass, isOwnFailure }
}
