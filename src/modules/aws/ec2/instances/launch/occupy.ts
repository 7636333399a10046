// Fills slots that look empty, exactly once each, with the best that EC2 has.
import type { Instance } from '@aws-sdk/client-ec2'
import { instanceName, instances, isLive } from '../../../../../aws/ec2/instance.ts'
import type { Ownership } from '../../../../../aws/ownership.ts'
import { isDenial, refusedWith } from '../../../../../aws/runtime/errors.ts'
import { MusterError } from '../../../../../core/errors.ts'
import { type Aws, inSession } from '../../../aws-module.ts'
import type { Blueprint } from '../blueprint.ts'
import { type Choice, choicesOf, settledFor, type ZoneWish } from './choices.ts'
import { confirm, occupantOf } from './confirm.ts'
import { withLaunchRecord } from './launch-record.ts'
import { type Order, ordersFor, singleOrder, type Vacancy } from './orders.ts'
import { plannedInstance } from './planned.ts'
import { isRecent, type Roster, takeRoster } from './roster.ts'
import { runInstances } from './run-instances.ts'
import { inLine, isShortage, noRoom, type Refusal } from './shortage.ts'
import { nextSalt, tokenFor } from './tokens.ts'

export interface Occupant {
  readonly instance: Instance
  /** False if it held the slot already, or is another run's. */
  readonly launched: boolean
  /** It was resized, or is a successor that an earlier run launched. */
  readonly changed?: boolean
}

/** Vacancies for like instances. */
export interface Demand {
  readonly stack: Ownership
  readonly blueprint: Blueprint
  readonly zone: ZoneWish
  readonly vacancies: readonly Vacancy[]
  /** The listing in which they were found empty. */
  readonly roster: Roster
}

/** Each vacancy's instance, or why it has none. */
export type Outcomes = Map<Vacancy, Occupant | Error>

/** How far the search for some of the vacancies has come. */
interface Progress {
  readonly roster: Roster
  /** One for each choice that is used up. */
  readonly refusals: readonly Refusal[]
  readonly salt: readonly string[]
  readonly spentTokens: number
  readonly singly: boolean
}

const MOST_SPENT_TOKENS = 6

export async function occupy(given: Aws, demand: Demand): Promise<Outcomes> {
  const { stack, vacancies } = demand
  const since = performance.now()
  const outcomes: Outcomes = new Map()
  // After a failure, the launches that still wait their turn would only fail too.
  const failure = new AbortController()
  const aws = inSession(given, given.session.until(AbortSignal.any([given.session.signal, failure.signal])))
  const { ec2 } = aws
  let choices: readonly Choice[] = []

  async function fill(open: readonly Vacancy[], progress: Progress): Promise<void> {
    for (const vacancy of open) {
      const instance = occupantOf(progress.roster, vacancy)
      if (instance) outcomes.set(vacancy, { instance, launched: ec2.created.has(instances.idOf(instance)) })
    }
    const missing = open.filter((vacancy) => !outcomes.has(vacancy))
    const [choice, [refusal, ...others]] = [choices[progress.refusals.length], progress.refusals]
    if (choice) {
      const orders = progress.singly ? missing.map(singleOrder) : ordersFor(missing)
      await Promise.all(orders.map((order) => pursue(order, choice, progress).catch((error) => failure.abort(error))))
    } else if (refusal) {
      for (const vacancy of missing) outcomes.set(vacancy, noRoom(vacancy.name, [refusal, ...others]))
    }
  }

  async function pursue(order: Order, choice: Choice, progress: Progress): Promise<void> {
    const again = (news: Partial<Progress>) => fill([...order.vacancies, ...order.behind], { ...progress, ...news })
    // Instances that are spread over subnets have a batch for each, within one block.
    const spread = (order.isBatch && demand.blueprint.leeway?.subnets?.slice(0, 1)) || []
    const token = tokenFor(stack.stack, order, choice, [...spread, ...progress.salt], progress.roster)
    let replies: Instance[]
    try {
      replies = await inLine(aws, choice, since, () => send(order, choice, token, progress.roster))
    } catch (error) {
      if (order.isBatch && isDenial(error)) return again({ singly: true })
      if (!isShortage(error)) throw error
      // What took the last room may be a killed run's launch for these very slots.
      const listedBy = stack.listedBy(ec2.region)
      const roster = listedBy > progress.roster.askedAt ? await takeRoster(aws, stack, listedBy) : progress.roster
      return again({ roster, refusals: [...progress.refusals, { choice, error }] })
    }
    if (replies.length === 0) return again(await afterSpentToken(order, token, progress))
    const roster = await confirm(aws, stack, order, replies)
    const settled = settledFor(choice)
    for (const reply of replies) if (settled) stack.remark(settled, instanceName(reply))
    return again({ roster })
  }

  /** The instances that the call launched, now or a moment ago. None if the token was used for something else. */
  async function send(order: Order, choice: Choice, token: string, roster: Roster): Promise<Instance[]> {
    const tags = withLaunchRecord(order.tags, choice.request)
    const launch = { name: order.name, tags, token, count: order.vacancies.length, least: 1 }
    const replies = await runInstances(aws, await choice.resolve(), launch).catch((error) => {
      if (refusedWith(error, 'IdempotentParameterMismatch', 'IdempotentInstanceTerminated')) return []
      throw error
    })
    return replies.filter((reply) => {
      const listed = roster.byId.get(instances.idOf(reply))
      return isLive(reply) && (listed ? isLive(listed) : isRecent(reply))
    })
  }

  /** It was used by a launch that is not listed yet, or by one that is long gone. A lag later, the listing tells which. */
  async function afterSpentToken({ name }: Order, token: string, { salt, spentTokens }: Progress) {
    if (spentTokens + 1 === MOST_SPENT_TOKENS) {
      const message = `gave up launching ${name}: EC2 took ${MOST_SPENT_TOKENS} client tokens in a row for used ones`
      throw new MusterError(message, { hint: 'See what is running with "muster status", and run again.' })
    }
    const roster = await takeRoster(aws, stack, performance.now() + ec2.lagMs)
    const isListed = roster.launchedWith(token).length > 0
    return {
      roster,
      spentTokens: spentTokens + 1,
      salt: isListed ? salt : nextSalt(salt, stack.namedSoFar(ec2.region)),
    }
  }

  try {
    choices = await choicesOf(aws, demand.blueprint, demand.zone)
    if (aws.task.check && choices[0]) return await foresee(aws, choices[0], vacancies)
    const roster = await settledRoster(aws, demand)
    await fill(vacancies, { roster, refusals: [], salt: [], spentTokens: 0, singly: false })
  } catch (error) {
    failure.abort(error)
  }
  for (const vacancy of vacancies) if (!outcomes.has(vacancy)) outcomes.set(vacancy, failure.signal.reason)
  return outcomes
}

async function foresee(aws: Aws, choice: Choice, vacancies: readonly Vacancy[]): Promise<Outcomes> {
  const resolved = await choice.resolve()
  const planned = ({ tags }: Vacancy) => plannedInstance(aws, resolved, withLaunchRecord(tags, choice.request))
  return new Map(vacancies.map((vacancy) => [vacancy, { instance: planned(vacancy), launched: true }]))
}

/** A batch and a single launch share no token. So where an earlier launch may not be listed yet, that is waited for. */
function settledRoster(aws: Aws, { stack, vacancies, roster }: Demand): Promise<Roster> | Roster {
  const unlisted = roster.unlistedSlots()
  const isPartlyListed = vacancies.some(({ slot, predecessor }) => !predecessor && unlisted.has(slot))
  if (isPartlyListed) return takeRoster(aws, stack, performance.now() + aws.ec2.lagMs)
  const listedBy = stack.listedBy(aws.ec2.region)
  const isEarly = listedBy > roster.askedAt && ordersFor(vacancies).some(({ isBatch }) => isBatch)
  return isEarly ? takeRoster(aws, stack, listedBy) : roster
}
