import type { Completed, RunOptions, Shell } from '../../connection/connection.ts'
import type { Script } from '../../connection/script.ts'
import { TaskFailure } from '../../core/errors.ts'
import { type LookKind, type Looks, scriptLook } from './looks.ts'
import type { TaskContext } from './module.ts'

/** All that a host module works with. It has no way to the inventory, the cloud or the terminal. */
export interface Host extends Pick<TaskContext, 'check' | 'diff' | 'signal' | 'scope' | 'warn' | 'waiting'> {
  /** `inventory_hostname`. */
  readonly name: string
  run(script: Script, options?: RunOptions): Promise<Completed>
  /** The script's stdout. Any status but 0 fails the task. */
  output(script: Script, options?: RunOptions): Promise<string>
  /** Asks what changes nothing. Within `observe`, the answer may be from a look that was taken ahead. */
  look<Question, Found>(kind: LookKind<Question, Found>, question: Question): Promise<Found>
  /** For the few modules that must know how the host is reached, as `reboot` and `synchronize` must. */
  readonly link: Pick<
    TaskContext,
    'connection' | 'delegated' | 'become' | 'environment' | 'shell' | 'dialer' | 'instances' | 'waitsForFirstLogin'
  >
}

export function failureOf({ status, stdout, stderr }: Completed, message?: string): TaskFailure {
  const [out, err] = [stdout.toString(), stderr.toString()]
  const said = err.trim() || out.trim() || `a command ended with status ${status}`
  return new TaskFailure(message ?? said, { rc: status, stdout: out, stderr: err })
}

export function hostOf(task: TaskContext, shell: Shell = task.shell): Host {
  const { host: name, check, diff, signal, scope, warn, waiting } = task
  return {
    name,
    check,
    diff,
    signal,
    scope,
    warn,
    waiting,
    link: task,
    run: (script, options) => shell.run(script, options),
    look: (kind, question) => kind.take(shell, question),
    async output(script, options) {
      const completed = await shell.run(script, options)
      if (completed.status !== 0) throw failureOf(completed)
      return completed.stdout.toString()
    },
  }
}

/** The host as `observe` sees it, where every plain script is a look too. */
export function observedHost(task: TaskContext, looks: Looks): Host {
  const run: Shell['run'] = (script, options) =>
    options ? task.shell.run(script, options) : looks.take(scriptLook, script)
  return { ...hostOf(task, { run }), look: looks.take }
}
