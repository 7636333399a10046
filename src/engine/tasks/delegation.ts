import type { ConnectionSettings } from '../../connection/connection.ts'
import type { Variables } from '../../core/value.ts'
import { LOCAL_NAMES } from '../../inventory/graph.ts'
import { lazyDict, variablesOf } from '../../jinja/index.ts'
import { type Scope, withVariables } from '../../jinja/scope.ts'
import { transportOf } from '../../playbook/connection-settings.ts'
import type { Task } from '../../playbook/model.ts'
import type { Frame } from '../plays/frame.ts'
import { label } from '../plays/keywords.ts'
import { scopeOf } from '../variables/scope.ts'
import type { Place } from './settle.ts'
import { type TaskTarget, targetOf } from './target.ts'

/**
 * Where a delegated task runs. Since Ansible 2.9.10, `connection: local` and `-c local` hold for delegates too, so a
 * command that is meant for another machine runs on the controller. Before that, only a variable did so.
 */
export function delegateTarget(place: Place<Task>, delegate: string, itemVariables: Variables): TaskTarget {
  const { stage, step, frame } = place
  const { run } = stage
  const targetIn = (frame: Frame) =>
    targetOf(stage, frame, delegate, withVariables(scopeOf(stage, frame, delegate), itemVariables))
  const target = targetIn(frame)
  const { transport, address } = target.settings
  if (transport !== 'local' || (LOCAL_NAMES.has(delegate) && LOCAL_NAMES.has(address))) return target
  if (run.loader.isOld()) {
    const remote = targetIn({ ...frame, keywords: { ...frame.keywords, connection: run.config.transport ?? 'ssh' } })
    if (remote.settings.transport !== 'local') {
      if (run.config.deprecationWarnings) run.warn({ severity: 'warning', at: step.at, ...OVER_SSH })
      return remote
    }
  }
  if (!isOwnAddress(target.settings) && !callsItselfLocal(place, delegate)) {
    run.warn({ severity: 'warning', at: step.at, ...ON_THE_CONTROLLER })
  }
  return target
}

export function withDelegatedVariables({ stage, frame }: Place<Task>, delegate: string, scope: Scope): Scope {
  const byHost = lazyDict(
    () => [delegate],
    (host) => (host === delegate ? variablesOf(scopeOf(stage, frame, delegate)) : undefined),
  )
  // It holds all the others, so like `hostvars` it is never listed.
  return { ...scope, get: (name) => (name === 'ansible_delegated_vars' ? byHost : scope.get(name)) }
}

const OVER_SSH = {
  message: 'as in the Ansible that this old playbook was written for, a delegate is reached over SSH',
  hint: 'The local connection does not apply to it. Add "connection: ssh" to the task to say so, or use "delegate_to: localhost" to run it on the controller.',
}

const ON_THE_CONTROLLER = {
  message: 'this task is delegated to another host, but runs on the controller, because its connection is local',
  hint: 'To reach that host, give it ansible_connection=ssh, and set that variable to local nowhere else for this task. To stay here, use "delegate_to: localhost".',
}

/** A port on the loopback address is usually a tunnel or a virtual machine. */
const isOwnAddress = ({ address, port }: ConnectionSettings) => LOCAL_NAMES.has(address) && (port ?? 22) === 22

/** A name that no inventory lists only borrows the variables of `all`. */
function callsItselfLocal({ stage, frame }: Place<Task>, host: string): boolean {
  const { inventory, hosts } = stage.run
  if (!inventory.has(host)) return false
  const sources = [hosts.of(host).set, inventory.variablesOf(host, stage.play.folder)]
  const own = sources.find((variables) => variables.has('ansible_connection'))?.get('ansible_connection')
  return transportOf(label(own, scopeOf(stage, frame, host)) ?? 'ssh') === 'local'
}
