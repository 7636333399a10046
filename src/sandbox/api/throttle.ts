import type { Clock } from '../ec2/clock.ts'
import type { Rate } from '../ec2/faults.ts'

/** Token buckets, each full until first used. */
export class Throttle {
  readonly #clock: Clock
  readonly #buckets = new Map<string, { tokens: number; at: number }>()

  constructor(clock: Clock) {
    this.#clock = clock
  }

  admits(bucket: string, { size, perSecond }: Rate): boolean {
    const now = this.#clock.now()
    const { tokens: left, at } = this.#buckets.get(bucket) ?? { tokens: size, at: now }
    const tokens = Math.min(size, left + (now - at) * perSecond)
    this.#buckets.set(bucket, { tokens: tokens >= 1 ? tokens - 1 : tokens, at: now })
    return tokens >= 1
  }
}
