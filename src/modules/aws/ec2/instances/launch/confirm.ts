import type { Instance } from '@aws-sdk/client-ec2'
import { endedEarly, instances, isLive, terminate } from '../../../../../aws/ec2/instance.ts'
import { pollerOf } from '../../../../../aws/ec2/poller.ts'
import type { Ownership } from '../../../../../aws/ownership.ts'
import { TaskFailure } from '../../../../../core/errors.ts'
import { TAG } from '../../../../../core/ownership.ts'
import type { Aws } from '../../../aws-module.ts'
import type { Order, Vacancy } from './orders.ts'
import { type Roster, rosterIn } from './roster.ts'

export const occupantOf = (roster: Roster, { slot, predecessor }: Vacancy): Instance | undefined => {
  const holder = roster.holderOf(slot)
  return holder && holder.InstanceId === predecessor?.InstanceId ? roster.successorsOf(holder)[0] : holder
}

/** A reply may be a replay of a launch whose instances have since gone, so only a listing is believed. */
export async function confirm(aws: Aws, stack: Ownership, order: Order, replies: readonly Instance[]): Promise<Roster> {
  const { ec2, task } = aws
  for (const reply of replies) task.cloud.instances.announce(reply)
  const ids = replies.map(instances.idOf)
  const roster = await pollerOf(ec2).watch({
    stack: stack.stack,
    signal: ec2.signal,
    decide: (seen, waitedMs) =>
      ids.every((id) => seen.instances.has(id)) || waitedMs > 6 * ec2.lagMs ? rosterIn(aws, stack, seen) : undefined,
  })
  const launches = replies.flatMap((reply) => {
    const [id, vacancy] = [instances.idOf(reply), order.vacancies[order.isBatch ? (reply.AmiLaunchIndex ?? 0) : 0]]
    return vacancy ? { id, vacancy, own: roster.byId.get(id), occupant: occupantOf(roster, vacancy) } : []
  })
  // A token holds only for its zone and its choice, so a run that chose otherwise may have filled the slot first.
  const twins = launches.flatMap(({ own, occupant }) => (own && occupant && own !== occupant && isLive(own) ? own : []))
  await terminate(ec2, twins)
  const failed = launches.find(({ occupant }) => !occupant)
  if (!failed) return roster
  // Whatever became of a new instance, launching again could go the same way without end.
  const { id, vacancy, own } = failed
  throw own && !isLive(own) ? endedEarly(own) : unconfirmed(vacancy.name, id, own !== undefined)
}

function unconfirmed(name: string, id: string, listed: boolean): TaskFailure {
  const [what, hint] = listed
    ? [`its tag ${TAG.slot} is not what muster gave it`, "Something else changes muster's tags. Stop that first."]
    : ['EC2 does not list it as part of the stack', 'Run again, which launches no second one, or raise MUSTER_EC2_LAG.']
  return new TaskFailure(`${name} was launched as ${id}, but ${what}`, { instance_ids: [id] }, { hint })
}
