import { setMaxListeners } from 'node:events'
import { setTimeout } from 'node:timers/promises'

/** Rejects with the signal's own reason, so that an interrupt is still known as one. */
export async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  // Hundreds of launches wait on one signal.
  setMaxListeners(0, signal)
  await setTimeout(Math.max(0, milliseconds), undefined, { signal }).catch(() => signal.throwIfAborted())
}
