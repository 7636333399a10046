import { setMaxListeners } from 'node:events'
import { sleep } from '../core/sleep.ts'

/** A sleep in milliseconds, of which hundreds may wait on one signal. */
export function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  setMaxListeners(0, signal)
  return sleep(milliseconds / 1000, signal)
}
