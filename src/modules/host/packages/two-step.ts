import type { Dict } from '../../../core/value.ts'
import { type Host, hostOf } from '../../sdk/host-module.ts'
import type { About, Module, ModuleResult, TaskContext } from '../../sdk/module.ts'
import type { Arguments, Params } from '../../sdk/params.ts'
import { readArguments } from '../../sdk/read-arguments.ts'

interface Definition<P extends Params, Found> extends About<P> {
  /** Reads the host's state in one round trip, and changes nothing. */
  observe(host: Host, args: Arguments<P>): Promise<Found>
  /** Does what is left, check mode included. */
  act(host: Host, args: Arguments<P>, found: Found): Promise<ModuleResult>
}

/** For a module that can see when nothing is needed, but learns what is only from the package manager. */
export function twoStepModule<P extends Params, Found>({ observe: look, act, ...about }: Definition<P, Found>) {
  async function observe(given: Dict, task: TaskContext) {
    const [host, args] = [hostOf(task), readArguments(about.params, given)]
    const found = await look(host, args)
    return () => act(host, args, found)
  }
  return {
    ...about,
    observe,
    run: async (args: Dict, task: TaskContext) => (await observe(args, task))(),
  } satisfies Module
}
