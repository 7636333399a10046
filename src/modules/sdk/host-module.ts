import { interruptibly } from '../../computing/heed.ts'
import type { Completed, RunOptions } from '../../connection/connection.ts'
import { Script } from '../../connection/script.ts'
import { TaskFailure } from '../../core/errors.ts'
import type { Difference } from '../../core/events.ts'
import type { Dict, Fields } from '../../core/value.ts'
import type { About, Module, ModuleResult, Observed, TaskContext } from './module.ts'
import type { Arguments, Params } from './params.ts'
import { readArguments } from './read-arguments.ts'
import { turnsByMachine } from './turns.ts'

/** The host as a module sees it. */
export interface Host {
  readonly task: TaskContext
  run(script: Script, options?: RunOptions): Promise<Completed>
  /** The script's stdout. Any status but 0 fails the task. */
  output(script: Script, options?: RunOptions): Promise<string>
}

/** A script, or a step with more to it. What a step returns is added to the result. */
export type Change = Script | ((host: Host) => Promise<Fields | undefined>)

export interface Decision {
  /** Applied in order, except in check mode. The task has changed if there are any, unless `changed` is returned. */
  readonly changes: readonly Change[]
  readonly fields?: Fields
  readonly differences?: readonly Difference[]
}

interface HostDefinition<P extends Params, Found> extends About<P> {
  /** Reads the host's state in one round trip, and changes nothing. */
  observe(host: Host, args: Arguments<P>): Promise<Found>
  /** Pure: from what is wanted and what was found, to what must change. */
  decide(args: Arguments<P>, found: Found): Decision | readonly Change[]
}

export function failureOf({ status, stdout, stderr }: Completed, message?: string): TaskFailure {
  const [out, err] = [stdout.toString(), stderr.toString()]
  const said = err.trim() || out.trim() || `a command ended with status ${status}`
  return new TaskFailure(message ?? said, { rc: status, stdout: out, stderr: err })
}

export function hostOf(task: TaskContext): Host {
  return {
    task,
    run: (script, options) => task.shell.run(script, options),
    async output(script, options) {
      const completed = await task.shell.run(script, options)
      if (completed.status !== 0) throw failureOf(completed)
      return completed.stdout.toString()
    },
  }
}

export async function applyChange(host: Host, change: Change): Promise<Fields | undefined> {
  if (!(change instanceof Script)) return change(host)
  await host.output(change, { foreign: true })
  return undefined
}

/** Applies changes in order, and gives all that they returned. */
export async function applyChanges(host: Host, changes: readonly Change[]): Promise<Fields> {
  const returned = {}
  for (const change of changes) Object.assign(returned, await applyChange(host, change))
  return returned
}

/** For a module that learns only by doing, and so cannot be a `hostModule`. */
export async function applyDecision(host: Host, { changes, fields, differences }: Decision): Promise<ModuleResult> {
  const withWhatIsKnown = (error: unknown) => {
    if (!(error instanceof TaskFailure)) throw error
    const { changed: _changed, msg: _msg, ...known } = fields ?? {}
    throw new TaskFailure(error.message, { ...known, ...error.fields }, error)
  }
  const returned = host.task.check ? {} : await applyChanges(host, changes).catch(withWhatIsKnown)
  return { fields: { changed: changes.length > 0, ...fields, ...returned }, differences }
}

/** Check mode, `--diff` and `changed` are written once, here, for every module that observes and then decides. */
export function hostModule<P extends Params, Found>(definition: HostDefinition<P, Found>) {
  const { observe: look, decide, ...about } = definition
  const turnsOf = turnsByMachine()
  async function decisionOn(args: Arguments<P>, found: Found): Promise<Decision> {
    const decision = await interruptibly(() => decide(args, found))
    return 'changes' in decision ? decision : { changes: decision }
  }
  async function observe(given: Dict, task: TaskContext): Promise<Observed> {
    const args = readArguments(about.params, given)
    const [host, turns] = [hostOf(task), turnsOf(task)]
    const takenBefore = turns?.taken
    const found = await look(host, args)
    return async () => {
      const decision = await decisionOn(args, found)
      if (!turns || decision.changes.length === 0) return applyDecision(host, decision)
      const current = async () => (turns.taken === takenBefore ? decision : decisionOn(args, await look(host, args)))
      return turns.take(async () => applyDecision(host, await current()), task.signal)
    }
  }
  const module: Module = {
    needsHost: 'shell',
    ...about,
    observe,
    run: async (args, task) => (await observe(args, task))(),
  }
  return { ...module, decide }
}
