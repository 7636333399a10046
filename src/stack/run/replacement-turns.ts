import type { Turn } from '../../aws/ownership.ts'
import type { Step } from '../../core/ownership.ts'

/** Asks whether these may be terminated. */
export type AskToReplace = (steps: readonly Step[]) => Promise<boolean>

/** Tasks that are under way together. It is decided once each of them has had its say. */
interface Round {
  undecided: number
  failed: boolean
  readonly steps: Step[]
  readonly waiting: ((verdict: Promise<boolean> | boolean) => void)[]
}

/**
 * A loop's items are replaced all together or not at all, after one question. Otherwise one item's misspelt type would
 * fail the task, and leave the others' new instances blank. Without `ask`, nothing is replaced.
 */
export function replacementTurns(ask: AskToReplace | undefined): () => Turn {
  let open: Round | undefined
  let lastQuestion: Promise<unknown> = Promise.resolve()

  function decide({ failed, steps, waiting }: Round): void {
    open = undefined
    const verdict = ask !== undefined && !failed && steps.length > 0 && lastQuestion.then(() => ask(steps))
    if (verdict) lastQuestion = verdict.catch(() => {})
    for (const resolve of waiting) resolve(verdict)
  }

  return () => {
    open ??= { undecided: 0, failed: false, steps: [], waiting: [] }
    const round = open
    round.undecided += 1
    let hasSpoken = false
    function speak(say: () => void): void {
      if (hasSpoken) return
      hasSpoken = true
      say()
      if (--round.undecided === 0) decide(round)
    }
    return {
      replacing: ask !== undefined,
      mayReplace: (steps) =>
        new Promise((resolve) => {
          if (hasSpoken) resolve(false)
          speak(() => {
            round.steps.push(...steps)
            round.waiting.push(resolve)
          })
        }),
      pass: (outcome) =>
        speak(() => {
          round.failed ||= outcome === 'failed'
        }),
    }
  }
}
