// A template cannot await. A lookup that has to wait ends its computation, which starts again once the answer is there.
import { MusterError } from '../core/errors.ts'
import { giveUpGuess, noteEffect } from './guess.ts'

/** Starts what a lookup waits for. */
export type Question<Answer> = (signal: AbortSignal | undefined) => Promise<Answer>

/** Asks a question with the signal that is to end the wait. */
export type Patience = <Answer>(question: Question<Answer>) => Promise<Answer>

type Outcome = { readonly answer: unknown } | { readonly error: unknown }

/** Each wait repeats all the work before it, so a template with very many blocks instead. */
const MOST_AVOIDABLE_WAITS = 32
const MOST_WAITS = 10_000

let current: Waits | undefined

/** What one computation has waited for, over all its attempts. No question is asked twice on account of a new attempt. */
export class Waits {
  #outcomes: Map<string, Outcome> | undefined
  #timesAsked: Map<string, number> | undefined
  #open: { readonly id: string; readonly question: Question<unknown> } | undefined
  isRepeatable = true

  /** The last attempt stopped at a question, whatever became of the error that stopped it. */
  get isWaiting(): boolean {
    return this.#open !== undefined
  }

  attempt<Result>(work: () => Result): Result {
    const outer = current
    current = this
    this.#timesAsked = undefined
    try {
      return work()
    } finally {
      current = outer
    }
  }

  async wait(patience: Patience): Promise<void> {
    if (!this.#open) return
    const { id, question } = this.#open
    const outcome = await patience(async (signal): Promise<Outcome> => {
      const outcome = await question(signal).then(
        (answer) => ({ answer }),
        (error: unknown) => ({ error }),
      )
      signal?.throwIfAborted()
      return outcome
    })
    this.#outcomes?.set(id, outcome)
    this.#open = undefined
  }

  answer<Answer>(key: string, question: Question<Answer>, block: (() => Answer) | undefined): Answer {
    this.#outcomes ??= new Map()
    this.#timesAsked ??= new Map()
    const times = this.#timesAsked.get(key) ?? 0
    this.#timesAsked.set(key, times + 1)
    const id = `${times} ${key}`
    const known = this.#outcomes.get(id)
    if (known && 'error' in known) throw known.error
    if (known) return known.answer as Answer
    if (block && !this.#open && !(this.isRepeatable && this.#outcomes.size < MOST_AVOIDABLE_WAITS)) {
      const answer = block()
      this.#outcomes.set(id, { answer })
      return answer
    }
    if (this.#outcomes.size >= MOST_WAITS) throw new MusterError(`this template waited for ${MOST_WAITS} lookups`)
    this.#open ??= { id, question }
    throw new Error('this computation starts again')
  }
}

/** The answer, had by waiting where the computation can start again, and else by `block`, which holds up every host. */
export function awaitOrBlock<Answer>(key: string, question: Question<Answer>, block: () => Answer): Answer {
  noteEffect()
  return current ? current.answer(key, question, block) : block()
}

/** For a question that can only be waited for, and that does no harm if it is asked again. */
export function awaitAnswer<Answer>(key: string, question: Question<Answer>, cannotWait: () => Error): Answer {
  noteEffect()
  if (current) return current.answer(key, question, undefined)
  throw cannotWait()
}

/** For a part of a computation that cannot start again. Its lookups block. */
export function withoutWaits<Result>(work: () => Result): Result {
  const outer = current
  current = undefined
  try {
    return work()
  } finally {
    current = outer
  }
}

/** The computation has read chance, the clock or a file, so another attempt might not run the same commands. */
export function noteUnrepeatable(): void {
  giveUpGuess()
  if (current) current.isRepeatable = false
}
