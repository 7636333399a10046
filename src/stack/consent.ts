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

export class NobodyToAsk extends MusterError {}

export function requireSomeoneToAsk({ prompter, yes }: Asking, what: string): void {
  if (yes || prompter.interactive) return
  throw new NobodyToAsk(`${what} asks before it destroys or stops anything, and there is no terminal to ask on`, {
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
  return agrees(asking, what, 'Remove these for good?')
}

export async function agrees(asking: Asking, what: string, question: string): Promise<boolean> {
  requireSomeoneToAsk(asking, what)
  return asking.yes || /^y(es)?$/i.test((await asking.prompter.ask(`${question} [y/N] `)).trim())
}
