import type { Scope } from '../../jinja/scope.ts'
import { Stage } from '../plays/stage.ts'
import { startRun } from '../run.ts'
import type { RunRequest } from '../run-state.ts'
import { scopeOf } from './scope.ts'

/** The variables that a host has as the first play starts. Warnings are left for the run itself to give. */
export function firstScope(request: RunRequest, host: string): Scope | undefined {
  const play = request.playbooks[0]?.plays[0]
  const stage = play && new Stage(startRun({ ...request, emit() {} }), play)
  return stage && scopeOf(stage, stage.frame, host)
}
