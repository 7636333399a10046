import pLimit from 'p-limit'
import type { Prompter } from '../../core/prompt.ts'

export type Ask = Prompter['ask']

/** Many hosts connect at once, and the person at the terminal answers one question at a time. */
export function oneAtATime(prompter: Prompter | undefined): Ask | undefined {
  const inTurn = pLimit(1)
  return prompter?.interactive ? (question, options) => inTurn(() => prompter.ask(question, options)) : undefined
}
