import { vi } from 'vitest'

/** For what must happen in the end. The time only catches a hang. */
export const PATIENTLY = { timeout: 60_000, interval: 50 }

export const eventually = (check) => vi.waitFor(check, PATIENTLY)
