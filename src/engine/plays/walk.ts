import type { Include, Meta, Play, RoleUse, Step, Task } from '../../playbook/model.ts'
import { enter, enterBlock, enterRole, type Frame } from './frame.ts'

/** A step with the frame around it. */
export interface Placed<S extends Step = Task | Include | Meta> {
  readonly step: S
  readonly frame: Frame
}

export const sectionsOf = (play: Play): (readonly Step[])[] => [
  play.preTasks,
  [...play.roles, ...play.tasks],
  play.postTasks,
]

export const insideRole = (use: RoleUse, frame: Frame): Frame => enterRole(enter(frame, use), use.role, use.parameters)

/** Every step that is known before the run, in order. A role comes after its dependencies and before its tasks. */
export function* walk(steps: readonly Step[], frame: Frame): Generator<Placed<Exclude<Step, { kind: 'block' }>>> {
  for (const step of steps) {
    if (step.kind === 'block') {
      yield* walk([...step.body, ...step.rescue, ...step.always], enterBlock(frame, step))
    } else if (step.kind === 'role') {
      const inside = insideRole(step, frame)
      yield* walk(step.role.dependencies, inside)
      yield { step, frame }
      yield* walk(step.role.tasks, inside)
    } else {
      yield { step, frame }
    }
  }
}

export function leaves(steps: readonly Step[], frame: Frame): Placed[] {
  return [...walk(steps, frame)].filter((placed): placed is Placed => placed.step.kind !== 'role')
}
