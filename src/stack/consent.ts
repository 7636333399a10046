import { MusterError } from '../core/errors.ts'
import type { Emit } from '../core/events.ts'
import type { Prompter } from '../core/prompt.ts'
import type { ResourceRow } from '../core/stack-events.ts'

export interface Asking {
  readonly emit: Emit
  readonly prompter: Prompter
  /** From `--yes`. */
  readonly yes: boolean
}

export function requireSomeoneToAsk({ prompter, yes }: Asking, what: string): void {
  if (yes || prompter.interactive) return
  throw new MusterError(`${what} asks before it destroys anything, and there is no terminal to ask on`, {
    hint: 'Add --yes.',
  })
}

/** Lists what is about to be destroyed, and asks. */
export async function mayDestroy(
  asking: Asking,
  what: string,
  stack: string,
  resources: readonly ResourceRow[],
): Promise<boolean> {
  asking.emit({ type: 'removing', stack, resources })
  requireSomeoneToAsk(asking, what)
  return asking.yes || /^y(es)?$/i.test((await asking.prompter.ask('Remove these for good? [y/N] ')).trim())
}

/** One question for all the launches of a loop that ask at the same moment, and one question at a time. */
export function askingTogether(ask: (resources: readonly ResourceRow[]) => Promise<boolean>) {
  let gathering: { resources: ResourceRow[]; answer: Promise<boolean> } | undefined
  let previous: Promise<unknown> = Promise.resolve()
  return (more: readonly ResourceRow[]): Promise<boolean> => {
    if (!gathering) {
      const resources: ResourceRow[] = []
      const answer = previous.then(async () => {
        await new Promise(setImmediate)
        gathering = undefined
        return ask(resources)
      })
      previous = answer.catch(() => {})
      gathering = { resources, answer }
    }
    gathering.resources.push(...more.map(({ kind, name, id, region }) => ({ kind, name, id, region })))
    return gathering.answer
  }
}
