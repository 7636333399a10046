import type { Proposal, Turn } from '../../aws/rolling.ts'

type Verdict = ReadonlySet<Proposal>

/** Tasks that are under way together. It is decided once each of them has had its say. */
interface Round {
  undecided: number
  failed: boolean
  readonly proposals: Proposal[]
  readonly waiting: ((verdict: Promise<Verdict> | Verdict) => void)[]
}

const NONE: Verdict = new Set()

/**
 * A loop's items are decided on all together, after one question. Otherwise one item's misspelt type would fail the
 * task, and leave the others' new instances blank.
 */
export function turnsDecidedBy(decideOn: (proposals: readonly Proposal[]) => Promise<Verdict>): () => Turn {
  let open: Round | undefined
  let lastQuestion: Promise<unknown> = Promise.resolve()

  function decide({ failed, proposals, waiting }: Round): void {
    open = undefined
    const verdict = !failed && proposals.length > 0 && lastQuestion.then(() => decideOn(proposals))
    if (verdict) lastQuestion = verdict.catch(() => {})
    for (const resolve of waiting) resolve(verdict || NONE)
  }

  return () => {
    open ??= { undecided: 0, failed: false, proposals: [], waiting: [] }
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
      propose: (proposals) =>
        new Promise((resolve) => {
          if (hasSpoken) resolve(NONE)
          speak(() => {
            round.proposals.push(...proposals)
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
