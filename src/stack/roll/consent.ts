import type { Proposal } from '../../aws/rolling.ts'
import { warningEvent } from '../../core/events.ts'
import { firstNames, groupBy } from '../../core/lists.ts'
import { type Asking, agrees } from '../consent.ts'
import { resourceOf } from '../run/steps.ts'

/** Lists what a roll is about to terminate and to resize, says where that means downtime, and asks. */
export function mayRoll(asking: Asking, stack: string, proposals: readonly Proposal[]): Promise<boolean> {
  const { emit } = asking
  const steps = proposals.flatMap(({ step, discards }) => [step, ...discards])
  const [resized, ended] = [
    steps.filter(({ action }) => action === 'resize'),
    steps.filter(({ action }) => action !== 'resize'),
  ]
  if (ended.length > 0) emit({ type: 'removing', stack, resources: ended.map(resourceOf) })
  if (steps.some(({ action, downtime }) => action === 'replace' && !downtime)) {
    emit({
      type: 'notice',
      message: 'An instance that gets a successor goes only once that has been through the plays.',
    })
  }
  if (resized.length > 0) emit({ type: 'resizing', stack, rows: resized })
  for (const [why, down] of groupBy(steps, ({ downtime }) => downtime)) {
    if (why) emit(warningEvent(`downtime for ${firstNames(down, 8)}: ${why}`))
  }
  return agrees(asking, 'a roll', resized.length > 0 ? 'Go ahead?' : 'Remove these for good?')
}
