import type { TaskHeading } from '../../core/events.ts'
import type { Scope } from '../../jinja/scope.ts'
import { unlessTooSlow } from '../tasks/timeout.ts'
import type { Frame } from './frame.ts'
import { label } from './keywords.ts'
import type { Stage } from './stage.ts'
import type { Placed } from './walk.ts'

type Leaf = Placed['step']

function actionName(step: Leaf, scope: Scope): string {
  if (step.kind === 'meta') return 'meta'
  return step.kind === 'include' ? `include_${step.what}` : (label(step.action.module, scope) ?? '')
}

export function stepName(step: Leaf, frame: Frame, scope: Scope): string {
  const name = label(step.name, scope) || actionName(step, scope)
  const role = frame.roles.at(-1)
  return role ? `${role.name} : ${name}` : name
}

/** Emits the start of a step. */
export function announce(
  { run }: Stage,
  step: Leaf,
  frame: Frame,
  hosts: readonly string[],
  scope: Scope,
): TaskHeading {
  run.tasksStarted += 1
  if (step.kind !== 'meta') run.unreached.delete(step)
  const task: TaskHeading = {
    id: run.tasksStarted,
    name:
      unlessTooSlow({ stage: { run }, frame }, scope, () => stepName(step, frame, scope)) ?? actionName(step, scope),
    module: actionName(step, scope),
    handler: frame.inHandler,
    at: step.at,
  }
  run.emit({ type: 'task-started', task, hosts })
  return task
}
