import { setTimeout } from 'node:timers/promises'

/** Rejects with the signal's own reason, not with an AbortError. */
export async function sleep(seconds: number, signal: AbortSignal): Promise<void> {
  if (seconds > 0) await setTimeout(seconds * 1000, undefined, { signal }).catch(() => {})
  signal.throwIfAborted()
}
