// A price is asked for beside the other work and kept for a while. It never fails a command, and hardly holds one up.

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Instance } from '@aws-sdk/client-ec2'
import { stateOf } from '../aws/ec2/instance.ts'
import { ec2Service } from '../aws/ec2/service.ts'
import { askPrice, type Offer, offerOf } from '../aws/pricing/hourly-price.ts'
import type { AwsSession } from '../aws/runtime/session.ts'
import { cacheHome } from '../config/state-home.ts'
import { unlessAborted } from '../core/abort.ts'
import { shortHash } from '../core/short-hash.ts'
import type { Price } from '../core/stack-events.ts'
import { writePrivateFile } from '../secrets/private-file.ts'
import type { CommandContext } from './context.ts'
import { instancesIn, type OwnedResource } from './owned.ts'

const PATIENCE_MS = 750
const HOUR_MS = 3_600_000

export interface Placed {
  readonly session: AwsSession
  readonly instance: Instance
}

export interface Prices {
  /** Starts to ask, so that the answer is there when it is wanted. */
  expect(placed: Placed): void
  /** Of those that are running. A sum that lacked one would mislead, so then there is none. */
  total(all: readonly Placed[]): Promise<Price | null>
}

export const placedIn = (sites: readonly { session: AwsSession; owned: readonly OwnedResource[] }[]): Placed[] =>
  sites.flatMap(({ session, owned }) => instancesIn(owned).map((instance) => ({ session, instance })))

export function createPrices({ sandbox }: Pick<CommandContext, 'sandbox'>): Prices {
  if (sandbox) return { expect() {}, total: async () => null }
  const asked = new Map<string, Promise<Price | undefined>>()

  async function priceOf({ session, instance }: Placed): Promise<Price | undefined> {
    const ec2 = session.api(ec2Service)
    const offer = await offerOf(ec2, instance)
    if (!offer) return undefined
    const file = join(cacheHome(), 'prices', shortHash(JSON.stringify([session.endpoint, offer]), 24))
    const price = asked.get(file) ?? cached(file, offer, () => askPrice(ec2, offer))
    asked.set(file, price)
    return price
  }

  return {
    expect: (placed) => void priceOf(placed).catch(() => {}),
    async total(all) {
      const running = all.filter(({ instance }) => /^(pending|running)$/.test(stateOf(instance)))
      const asking = unlessAborted(Promise.all(running.map(priceOf)), AbortSignal.timeout(PATIENCE_MS))
      const prices = await asking.catch(() => [])
      const currency = prices[0]?.currency
      if (!currency || prices.some((price) => price?.currency !== currency)) return null
      return { amount: Number(prices.reduce((sum, price) => sum + (price?.amount ?? 0), 0).toFixed(6)), currency }
    },
  }
}

/** That AWS has no price is kept too, and a failure to ask is not. */
async function cached(
  file: string,
  { zone }: Offer,
  ask: () => Promise<Price | undefined>,
): Promise<Price | undefined> {
  try {
    const { amount, currency, askedAt } = JSON.parse(readFileSync(file, 'utf8'))
    const isPrice = typeof amount === 'number' && amount > 0 && /^[A-Z]{3}$/.test(currency)
    const isFresh = Math.abs(Date.now() - askedAt) < (zone || !isPrice ? HOUR_MS : 24 * HOUR_MS)
    if (isFresh) return isPrice ? { amount, currency } : undefined
  } catch {
    // Then it is asked for.
  }
  const price = await ask()
  try {
    writePrivateFile(file, JSON.stringify({ ...price, askedAt: Date.now() }))
  } catch {
    // Then it is asked for again.
  }
  return price
}
