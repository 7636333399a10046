import { pause } from './pause.ts'
import type { Rate } from './tuning.ts'

/** EC2's published request buckets. */
function usualRate(action: string): Rate {
  if (action === 'RunInstances' || action === 'StartInstances') return { burst: 5, perSecond: 2 }
  if (action === 'TerminateInstances') return { burst: 100, perSecond: 5 }
  if (action.endsWith('Tags')) return { burst: 100, perSecond: 10 }
  return action.startsWith('Describe') ? { burst: 100, perSecond: 20 } : { burst: 50, perSecond: 5 }
}

/** Resolves when it is the caller's turn. Turns are given in the order of asking. */
export type Limiter = (region: string, action: string, signal: AbortSignal) => Promise<void>

export function createLimiter(rates: ReadonlyMap<string, Rate>): Limiter {
  const buckets = new Map<string, { tokens: number; at: number }>()
  return async (region, action, signal) => {
    const { burst, perSecond } = rates.get(action) ?? rates.get('*') ?? usualRate(action)
    const now = performance.now()
    const { tokens, at } = buckets.get(`${region} ${action}`) ?? { tokens: burst, at: now }
    // A debt stands for the callers who are already waiting.
    const left = Math.min(burst, tokens + ((now - at) / 1000) * perSecond) - 1
    buckets.set(`${region} ${action}`, { tokens: left, at: now })
    if (left < 0) await pause((-left / perSecond) * 1000, signal)
  }
}
