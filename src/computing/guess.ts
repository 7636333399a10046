// A guess works out templates before their turn. It must leave no trace, so it gives up at whatever would.

/** Far more than a path or a condition takes, even on a busy controller. */
const LONGEST_GUESS_MS = 250

let current: { readonly began: number; givenUp: boolean } | undefined
let effects = 0

export const isGuessing = (): boolean => current !== undefined

/** Gives `undefined` if `work` failed or gave up. The real computation will meet the same error, and report it. */
export function guess<Result>(work: () => Result): Result | undefined {
  const attempt = { began: performance.now(), givenUp: false }
  current = attempt
  try {
    const result = work()
    return attempt.givenUp ? undefined : result
  } catch {
    return undefined
  } finally {
    current = undefined
  }
}

/** Ends the guess, if this is one. A template that forgives the error does not save it. */
export function giveUpGuess(): void {
  if (!current) return
  current.givenUp = true
  throw new Error('this cannot be known before its turn')
}

export function giveUpSlowGuess(now: number): void {
  if (current && now - current.began > LONGEST_GUESS_MS) giveUpGuess()
}

/** A template is about to do what could change a host: run a command, say, or a user's own code. */
export function noteEffect(): void {
  giveUpGuess()
  effects++
}

export const effectsSoFar = (): number => effects
