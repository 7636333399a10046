import type { Step } from '../../playbook/model.ts'
import { enterBlock, type Frame } from '../plays/frame.ts'
import type { Placed } from '../plays/walk.ts'

/** The steps that come next if nothing fails, with their blocks opened. */
export type Following = () => Iterable<Placed<Step>>

export const NOTHING_FOLLOWS: Following = () => []

/** The steps from an index on, and then what follows them all. */
export const following = (steps: readonly Step[], from: number, frame: Frame, after: Following): Following =>
  function* () {
    for (let index = from, step = steps[index]; step; step = steps[++index]) {
      if (step.kind !== 'block') yield { step, frame }
      else yield* following([...step.body, ...step.always], 0, enterBlock(frame, step), NOTHING_FOLLOWS)()
    }
    yield* after()
  }
