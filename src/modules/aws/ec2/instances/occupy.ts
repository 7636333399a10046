import type { Instance } from '@aws-sdk/client-ec2'
import { endedEarly, instances, isLive, oldestFirst, terminate } from '../../../../aws/ec2/instance.ts'
import type { Sighting } from '../../../../aws/ec2/poller.ts'
import { pollerOf } from '../../../../aws/ec2/poller.ts'
import { refusedWith } from '../../../../aws/runtime/errors.ts'
import { stackOf, type Tags, tagOf } from '../../../../aws/tags.ts'
import { TaskFailure } from '../../../../core/errors.ts'
import { TAG } from '../../../../core/ownership.ts'
import type { Aws } from '../../aws-module.ts'
import type { Resolved } from './blueprint.ts'
import { runInstances } from './run-instances.ts'
import { clientToken } from './slots.ts'

export interface Vacancy {
  readonly stack: string
  readonly slot: string
  /** For messages. */
  readonly name: string
  readonly resolved: Resolved
  readonly tags: Tags
  /** Instances known to be gone. Their tokens are spent. */
  readonly dead: readonly Instance[]
}

export interface Occupant {
  readonly instance: Instance
  /** False if another run's instance turned out to hold the slot. */
  readonly launched: boolean
}

export function holderOf({ instances: seen }: Sighting, stack: string, slot: string): Instance | undefined {
  const holds = (each: Instance) => tagOf(each, TAG.slot) === slot && stackOf(each) === stack && isLive(each)
  return [...seen.values()].filter(holds).sort(oldestFirst)[0]
}

/** One is spent each time that the slot is filled. */
const MOST_GENERATIONS = 1000
/** Replays of old launches whose instances have dropped out of the listings. Each might have been a real launch. */
const MOST_VANISHED = 20

/**
 * Fills a slot that looks empty, exactly once. Every run derives the same tokens, so a launch that is already under way
 * is answered with its instance. A token outlives its instance by a day, so generations are tried from 0 upwards.
 */
export async function occupy(aws: Aws, vacancy: Vacancy): Promise<Occupant> {
  const spent = new Set(vacancy.dead.map(({ ClientToken }) => ClientToken))
  const vanished: string[] = []
  for (let generation = 0; generation < MOST_GENERATIONS && vanished.length < MOST_VANISHED; generation++) {
    const token = clientToken(vacancy.stack, vacancy.slot, generation)
    const occupant = spent.has(token) ? undefined : await tryToken(aws, vacancy, token, vanished)
    if (occupant) return occupant
  }
  const why =
    vanished.length < MOST_VANISHED
      ? `its slot has been filled ${MOST_GENERATIONS} times within a day`
      : `EC2 answered with ${vanished.length} instances that it does not list`
  throw new TaskFailure(
    `gave up launching ${vacancy.name}: ${why}`,
    { instance_ids: vanished },
    { hint: 'Try again tomorrow, when EC2 has forgotten those launches, or use another name.' },
  )
}

async function tryToken(aws: Aws, vacancy: Vacancy, token: string, vanished: string[]): Promise<Occupant | undefined> {
  const { name, tags, resolved, dead } = vacancy
  let reply: Instance | undefined
  try {
    reply = (await runInstances(aws, resolved, { name, tags, token, count: 1 }))[0]
  } catch (error) {
    if (refusedWith(error, 'IdempotentParameterMismatch')) return adoptHolder(aws, vacancy)
    if (!refusedWith(error, 'IdempotentInstanceTerminated')) throw error
  }
  if (!reply || !isLive(reply) || dead.some(({ InstanceId }) => InstanceId === reply.InstanceId)) return undefined
  const occupant = aws.task.check ? { instance: reply, launched: true } : await confirm(aws, vacancy, reply)
  if (!occupant) vanished.push(instances.idOf(reply))
  return occupant
}

/** The token was used with other parameters: by a launch that is not listed yet, or by one that is long gone. */
async function adoptHolder({ ec2 }: Aws, { stack, slot }: Vacancy): Promise<Occupant | undefined> {
  const instance = await pollerOf(ec2).watch({
    stack,
    signal: ec2.signal,
    decide: (seen, waitedMs) => holderOf(seen, stack, slot) ?? (waitedMs > ec2.lagMs ? null : undefined),
  })
  return instance ? { instance, launched: false } : undefined
}

/** A replayed reply may describe an instance that has since gone, so only a listing is believed. */
async function confirm(aws: Aws, { stack, slot, name }: Vacancy, reply: Instance): Promise<Occupant | undefined> {
  const { ec2, task } = aws
  // An instance takes an hour to drop out of listings, so one that is minutes old is far more likely just late.
  const recent = Date.now() - (reply.LaunchTime?.getTime() ?? 0) < 10 * 60_000
  if (recent) task.cloud.instances.announce(reply)
  const { own, holder } = await pollerOf(ec2).watch<{ own?: Instance; holder?: Instance | undefined }>({
    stack,
    signal: ec2.signal,
    decide(seen, waitedMs) {
      const own = seen.instances.get(instances.idOf(reply))
      if (own) return { own, holder: holderOf(seen, stack, slot) }
      return waitedMs > (recent ? 6 : 1) * ec2.lagMs ? { holder: holderOf(seen, stack, slot) } : undefined
    },
  })
  if (holder) {
    // A token holds only within its zone, so a run that chose another subnet may have filled the slot first.
    if (own && isLive(own) && holder !== own) await terminate(ec2, [own])
    return { instance: holder, launched: holder === own }
  }
  // Whatever became of a new instance, launching again could go the same way without end.
  if (own && !isLive(own) && recent) throw endedEarly(own)
  if (own ? isLive(own) : recent) throw unconfirmed(name, instances.idOf(reply), own !== undefined)
  return undefined
}

function unconfirmed(name: string, id: string, listed: boolean): TaskFailure {
  const [what, hint] = listed
    ? [`its tag ${TAG.slot} is not what muster gave it`, "Something else changes muster's tags. Stop that first."]
    : ['EC2 does not list it as part of the stack', 'Run again, which launches no second one, or raise MUSTER_EC2_LAG.']
  return new TaskFailure(`${name} was launched as ${id}, but ${what}`, { instance_ids: [id] }, { hint })
}
