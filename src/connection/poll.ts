import { withDeadline } from '../core/abort.ts'

export interface PollOptions {
  readonly timeoutSeconds: number
  readonly longestSleepSeconds: number
  readonly signal: AbortSignal
}

const FIRST_SLEEP_MS = 100

class NotYet extends Error {}

/**
 * Repeats an attempt, quickly at first, until it gives something other than `undefined` or `false`.
 * Gives `undefined` when the time is up, at which the attempt's signal aborts. An error from the attempt ends the polling.
 */
export async function pollUntil<T>(
  attempt: (signal: AbortSignal) => Promise<T | undefined | false>,
  { timeoutSeconds, longestSleepSeconds, signal }: PollOptions,
): Promise<T | undefined> {
  const { default: retry } = await import('p-retry')
  const timeUp = new Error('the time is up')
  const longest = Math.max(longestSleepSeconds * 1000, FIRST_SLEEP_MS)
  const poll = (signal: AbortSignal) =>
    retry(
      async () => {
        const result = await attempt(signal)
        if (result === undefined || result === false) throw new NotYet()
        return result
      },
      {
        retries: Number.POSITIVE_INFINITY,
        minTimeout: FIRST_SLEEP_MS,
        maxTimeout: longest,
        factor: 1.3,
        shouldRetry: ({ error }) => error instanceof NotYet,
        signal,
      },
    ).catch((error) => {
      throw signal.aborted ? signal.reason : error
    })
  try {
    return await withDeadline({ seconds: timeoutSeconds, signal, expired: () => timeUp }, poll)
  } catch (error) {
    if (error === timeUp) return undefined
    throw error
  }
}
