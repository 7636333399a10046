// What EC2 is short of. Only these refusals are definite, and let a launch move on to its next choice.
import pLimit, { type LimitFunction } from 'p-limit'
import { NoRoom } from '../../../../../aws/rolling.ts'
import { type AwsError, refusedWith } from '../../../../../aws/runtime/errors.ts'
import { firstFew } from '../../../../../core/lists.ts'
import type { Aws } from '../../../aws-module.ts'
import { subnetIdOf } from '../blueprint.ts'
import type { Choice } from './choices.ts'
import { cannotLaunch } from './run-instances.ts'

const QUOTA = ['InstanceLimitExceeded', 'VcpuLimitExceeded', 'MaxSpotInstanceCountExceeded']
const CAPACITY = ['*Capacity', 'Unsupported', 'SpotMaxPriceTooLow', 'InsufficientFreeAddressesInSubnet']

export const isShortage = (error: unknown): error is AwsError => refusedWith(error, ...QUOTA, ...CAPACITY)

export interface Refusal {
  readonly choice: Choice
  readonly error: AwsError
}

/** The failure of a launch whose every choice was refused. */
export function noRoom(name: string, refusals: readonly [Refusal, ...Refusal[]]): NoRoom {
  const overQuota = refusals.find(({ error }) => refusedWith(error, ...QUOTA))
  const { choice, error } = overQuota ?? refusals[0]
  const labels = refusals.map((each) => each.choice.label)
  const tried = labels.length > 1 && !overQuota ? `muster tried ${firstFew(labels, 6)}. ` : ''
  const message = cannotLaunch(name, choice.request, `${error.reason} (${error.code})`)
  const failure = new NoRoom(message, error.fields, { hint: tried + (error.hint ?? '') || undefined })
  return Object.assign(failure, { isQuota: overQuota !== undefined })
}

const createLines = () => ({
  queues: new Map<string, LimitFunction>(),
  refused: new Map<string, { readonly error: AwsError; readonly at: number }>(),
})

/** As many as EC2 takes in a burst. */
const BEFORE_FIRST_REPLY = 5

/**
 * Launch calls are scarce, so those for one choice wait until the first few have been answered. One that waited while
 * another was refused gets that refusal without a call. A refusal from before `since` is not held against a choice.
 */
export function inLine<T>({ session }: Aws, choice: Choice, since: number, launch: () => Promise<T>): Promise<T> {
  const { queues, refused } = session.single(createLines)
  const inRegion = JSON.stringify([choice.request.InstanceType, choice.request.InstanceMarketOptions])
  const inPlace = `${inRegion} ${subnetIdOf(choice.request) ?? choice.zone}`
  const queue = queues.get(inPlace) ?? pLimit(choice.insteadOf ? 1 : BEFORE_FIRST_REPLY)
  queues.set(inPlace, queue)
  return queue(async () => {
    const known = [refused.get(inRegion), refused.get(inPlace)].find((refusal) => refusal && refusal.at > since)
    if (known) throw known.error
    try {
      const reply = await launch()
      queue.concurrency = Number.POSITIVE_INFINITY
      return reply
    } catch (error) {
      if (!isShortage(error)) queue.concurrency = Number.POSITIVE_INFINITY
      else refused.set(refusedWith(error, ...QUOTA) ? inRegion : inPlace, { error, at: performance.now() })
      throw error
    }
  })
}
