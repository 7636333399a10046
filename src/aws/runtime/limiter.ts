import { sleep } from '../../core/sleep.ts'
import type { Rate } from './tuning.ts'

/** EC2's published request buckets. */
function usualRate(action: string): Rate {
  if (action === 'RunInstances' || action === 'StartInstances') return { burst: 5, perSecond: 2 }
  if (action === 'TerminateInstances') return { burst: 100, perSecond: 5 }
  if (action.endsWith('Tags')) return { burst: 100, perSecond: 10 }
  return action.startsWith('Describe') ? { burst: 100, perSecond: 20 } : { burst: 50, perSecond: 5 }
}

export interface Limiter {
  /** Resolves when it is the caller's turn. Turns are given in the order of asking. */
  turn(region: string, action: string, signal: AbortSignal): Promise<void>
  /** How long it will take to serve those who are waiting. */
  backlogMs(region: string, action: string): number
}

export function createLimiter(rates: ReadonlyMap<string, Rate>): Limiter {
  const buckets = new Map<string, { rate: Rate; tokens: number; at: number; waiting: number }>()

  function bucketOf(region: string, action: string) {
    const rate = rates.get(action) ?? rates.get('*') ?? usualRate(action)
    const now = performance.now()
    const bucket = buckets.get(`${region} ${action}`) ?? { rate, tokens: rate.burst, at: now, waiting: 0 }
    buckets.set(`${region} ${action}`, bucket)
    const tokens = Math.min(rate.burst, bucket.tokens + ((now - bucket.at) / 1000) * rate.perSecond)
    return Object.assign(bucket, { tokens, at: now })
  }

  return {
    async turn(region, action, signal) {
      const bucket = bucketOf(region, action)
      // A debt stands for the callers who are already waiting.
      bucket.tokens -= 1
      if (bucket.tokens >= 0) return
      bucket.waiting += 1
      try {
        await sleep((-bucket.tokens / bucket.rate.perSecond) * 1000, signal)
      } catch (error) {
        bucket.tokens += 1
        throw error
      } finally {
        bucket.waiting -= 1
      }
    },
    backlogMs(region, action) {
      const { waiting, rate } = bucketOf(region, action)
      return (waiting / rate.perSecond) * 1000
    },
  }
}
