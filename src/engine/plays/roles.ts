import { type Raw, Template } from '../../core/value.ts'
import type { RoleUse } from '../../playbook/model.ts'
import type { Frame } from './frame.ts'
import type { Stage } from './stage.ts'
import { runSteps } from './steps.ts'
import { insideRole } from './walk.ts'

/** `include_role` never counts as a repeat of an entry in `roles:`. */
export interface IncludedRole extends RoleUse {
  readonly included: true
}

/** Runs a role after its dependencies. A host goes through the same use of a role once a play. */
export async function runRole(stage: Stage, use: RoleUse, hosts: readonly string[], around: Frame) {
  const frame = insideRole(use, around)
  const failed = await runSteps(stage, use.role.dependencies, hosts, frame)
  const key = useKey(use)
  const done = stage.rolesDone.get(key) ?? new Set()
  stage.rolesDone.set(key, done)
  const repeats = use.allowDuplicates || use.role.allowDuplicates
  const due = hosts.filter((host) => !failed.has(host) && (repeats || !done.has(host)))
  const tasksBefore = due.map((host) => stage.tasksRun.get(host))
  for (const host of await runSteps(stage, use.role.tasks, due, frame)) failed.add(host)
  for (const [index, host] of due.entries()) {
    stage.leavingRole.delete(host)
    // A role whose tasks were all skipped has not run yet.
    if (stage.tasksRun.get(host) !== tasksBefore[index]) done.add(host)
  }
  return failed
}

function useKey(use: RoleUse): string {
  const { role, parameters, vars, tags, when } = use
  const conditions = when.map((condition) => (typeof condition === 'boolean' ? condition : condition.text))
  return JSON.stringify([
    role.identity,
    'included' in use,
    spelt(new Map(parameters)),
    spelt(new Map(vars)),
    tags.map(spelt),
    conditions,
  ])
}

function spelt(raw: Raw): unknown {
  if (raw instanceof Template) return raw.text
  if (raw instanceof Map) return [...raw].map((pair) => JSON.stringify(pair.map(spelt))).sort()
  if (Array.isArray(raw)) return raw.map(spelt)
  return typeof raw === 'bigint' ? String(raw) : raw
}
