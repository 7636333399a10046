import { MusterError } from '../../core/errors.ts'
import { generatedTask } from '../../playbook/generated.ts'
import { targetOf } from '../tasks/target.ts'
import { runTask } from '../tasks/task.ts'
import { scopeOf } from '../variables/scope.ts'
import type { Stage } from './stage.ts'

/**
 * Grows the file systems on volumes that were enlarged, and gives the hosts on which that failed. It comes as soon as a
 * host has been logged in to: only then is the play's login known to work, and the next task may need the room.
 */
export async function growFileSystems(stage: Stage, hosts: readonly string[]): Promise<Set<string>> {
  const { run, play, frame } = stage
  if (run.cloud.instances.growths.size === 0) return new Set()
  const due = hosts.filter((host) => stage.canRun(host) && isDue(stage, host))
  if (due.length === 0) return new Set()
  const task = generatedTask('grow_volumes', new Map(), { at: play.at, name: 'Grow the file systems', tags: [] })
  return runTask(stage, { ...task, keywords: { become: true, become_user: 'root', check_mode: false } }, due, frame)
}

function isDue(stage: Stage, host: string): boolean {
  const { instances } = stage.run.cloud
  try {
    const { transport, address } = targetOf(stage, stage.frame, host, scopeOf(stage, stage.frame, host)).settings
    const known = transport === 'local' ? undefined : instances.at(address)
    return Boolean(known?.loggedIn) && instances.growths.get(known?.id ?? '')?.isDone === false
  } catch (error) {
    // The play's own tasks report a login that cannot be worked out.
    if (error instanceof MusterError) return false
    throw error
  }
}
