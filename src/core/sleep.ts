import { setMaxListeners } from 'node:events'
import { setTimeout } from 'node:timers/promises'

/** Rejects with the signal's own reason, not with an AbortError. */
export async function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  // Hundreds of hosts may wait on one signal.
  setMaxListeners(0, signal)
  if (milliseconds > 0) await setTimeout(milliseconds, undefined, { signal }).catch(() => {})
  signal.throwIfAborted()
}
