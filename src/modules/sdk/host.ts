import type { Completed, RunOptions } from '../../connection/connection.ts'
import type { Script } from '../../connection/script.ts'
import { TaskFailure } from '../../core/errors.ts'
import type { TaskContext } from './module.ts'

/** All that a host module works with. It has no way to the inventory, the cloud or the terminal. */
export interface Host extends Pick<TaskContext, 'check' | 'diff' | 'signal' | 'scope' | 'warn' | 'waiting'> {
  /** `inventory_hostname`. */
  readonly name: string
  run(script: Script, options?: RunOptions): Promise<Completed>
  /** The script's stdout. Any status but 0 fails the task. */
  output(script: Script, options?: RunOptions): Promise<string>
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

export function hostOf(task: TaskContext): Host {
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
    run: (script, options) => task.shell.run(script, options),
    async output(script, options) {
      const completed = await task.shell.run(script, options)
      if (completed.status !== 0) throw failureOf(completed)
      return completed.stdout.toString()
    },
  }
}
