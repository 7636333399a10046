import { sleep } from '../../core/sleep.ts'
import type { Service } from './service.ts'
import type { Rate } from './tuning.ts'

export interface Limiter {
  /** Resolves when it is the caller's turn. Turns are given in the order of asking. */
  turn(service: Service, region: string, action: string, signal: AbortSignal): Promise<void>
  /** How long it will take to serve those who are waiting. */
  backlogMs(service: Service, region: string, action: string): number
}

export function createLimiter(rates: ReadonlyMap<string, Rate>): Limiter {
  const buckets = new Map<string, { rate: Rate; tokens: number; at: number; waiting: number }>()

  function bucketOf(service: Service, region: string, action: string) {
    const usual = service.limitOf(action)
    const rate = rates.get(action) ?? rates.get('*') ?? usual
    const key = [
      service.prefix,
      service.scope === 'regional' && region,
      rates.has(action) ? action : usual.bucket,
    ].join()
    const now = performance.now()
    const bucket = buckets.get(key) ?? { rate, tokens: rate.burst, at: now, waiting: 0 }
    buckets.set(key, bucket)
    const tokens = Math.min(rate.burst, bucket.tokens + ((now - bucket.at) / 1000) * rate.perSecond)
    return Object.assign(bucket, { tokens, at: now })
  }

  return {
    async turn(service, region, action, signal) {
      const bucket = bucketOf(service, region, action)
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
    backlogMs(service, region, action) {
      const { waiting, rate } = bucketOf(service, region, action)
      return (waiting / rate.perSecond) * 1000
    },
  }
}
