import { Script } from '../../connection/script.ts'
import { unlessAborted } from '../../core/abort.ts'
import { MusterError, TaskFailure } from '../../core/errors.ts'
import type { Host } from '../../modules/sdk/host.ts'
import { checkShape } from './declaration.ts'
import { awaitOwn, type Whereabouts } from './own-code.ts'
import { placeIn } from './sources.ts'
import { kindOf } from './values.ts'

function runOptions(script: unknown, options: { stdin?: string } = {}) {
  if (!(script instanceof Script)) {
    throw new MusterError(`a host runs a script, not ${kindOf(script)}`, {
      hint: 'Write sh`...`, which quotes values.',
    })
  }
  checkShape("a script's options", options, { stdin: ['text', (stdin) => typeof (stdin ?? '') === 'string'] })
  return { stdin: options.stdin, foreign: true }
}

/** Runs a step of a user's module, with the part of the host that muster-ec2.d.ts promises. */
export async function withOwnHost(host: Host, step: (own: object) => unknown, whereabouts: Whereabouts) {
  const unfinished = new Set<Promise<unknown>>()

  /** A command that the step forgot to await still ends before the step does, and its failure is the task's. */
  function tracked<Result>(command: Promise<Result>): Promise<Result> {
    const caller = new Error()
    const placed = command.catch((error: unknown) => {
      if (error instanceof TaskFailure && !host.signal.aborted) error.at ??= placeIn(caller.stack)
      throw error
    })
    const forget = () => unfinished.delete(placed)
    unfinished.add(placed)
    placed.then(forget, forget)
    return placed
  }

  async function run(script: Script, options: ReturnType<typeof runOptions>) {
    const { status, stdout, stderr } = await host.run(script, options)
    return { status, stdout: stdout.toString(), stderr: stderr.toString() }
  }

  const own = {
    name: host.name,
    run: (script: Script, options?: object) => tracked(run(script, runOptions(script, options))),
    output: (script: Script, options?: object) => tracked(host.output(script, runOptions(script, options))),
    warn: (message: unknown) => host.warn(String(message)),
  }
  const result = await unlessAborted(
    awaitOwn(() => step(own), whereabouts),
    host.signal,
  )
  await Promise.all(unfinished)
  return result
}
