import type { Instance } from '@aws-sdk/client-ec2'
import { instanceName, instances, slotOf } from '../../../../aws/ec2/instance.ts'
import { NoRoom } from '../../../../aws/rolling.ts'
import { tagOf } from '../../../../aws/tags.ts'
import { TAG } from '../../../../core/ownership.ts'
import type { Aws } from '../../aws-module.ts'
import { note } from '../../lifecycle.ts'
import { changeHolders } from './change/change-holders.ts'
import { choicesOf } from './launch/choices.ts'
import { DOOMED_LAUNCH, launchObstacle } from './launch/launch-obstacle.ts'
import type { Demand, Occupant } from './launch/occupy.ts'
import { fillTogether, type Membership } from './launch/series.ts'
import { type Filling, vacancyIn } from './launch/vacancies.ts'

/** An instance for each slot, in order: the one that holds it, or a new one. Under `min_count`, some may have none. */
export async function fillSlots(aws: Aws, filling: Filling, series: Membership | undefined): Promise<Occupant[]> {
  const { stack, slots, roster } = filling
  const holders = new Map(slots.flatMap((slot) => roster.holderOf(slot) ?? []).map((each) => [slotOf(each), each]))
  for (const holder of holders.values()) stack.checkOrigin(tagOf(holder, TAG.origin))
  const empty = slots.filter((slot) => !holders.has(slot))
  if (empty.length === 0) series?.abstain(holders.size)
  else if (!aws.task.dryRun) stack.roll.noteGap()

  const changed = await changeHolders(aws, filling, [...holders.values()])
  const occupants = new Map(changed.map((each) => [slotOf(each.instance), each]))
  for (const [slot, occupant] of await fillEmpty(aws, filling, empty, series)) occupants.set(slot, occupant)
  // Replacements elsewhere in the loop have waited to see these launches accepted, but need not wait for their boot.
  aws.turn?.pass('ok')
  for (const { instance } of aws.task.check ? [] : occupants.values()) stack.naming.begin(aws.ec2, instance)
  return slots.flatMap((slot) => occupants.get(slot) ?? [])
}

async function fillEmpty(aws: Aws, filling: Filling, empty: readonly string[], series: Membership | undefined) {
  const { stack, slots, blueprint, roster } = filling
  const occupants = new Map<string, Occupant>()
  if (empty.length === 0) return occupants
  const demands = empty.map(
    (slot): Demand => ({
      ...{ stack, blueprint, roster },
      zone: { only: stack.zoneOf(slot, aws.ec2.region) },
      vacancies: [vacancyIn(aws, filling, slot)],
    }),
  )
  if (aws.task.planning) await warnOfObstacle(aws, demands[0])
  const { outcomes, total } = await (series?.fill(demands) ?? fillTogether(aws, demands, slots.length - empty.length))
  const isEnough = total >= (blueprint.leeway?.minCount ?? Number.POSITIVE_INFINITY)
  const failures: Error[] = []
  for (const vacancy of demands.flatMap(({ vacancies }) => vacancies)) {
    const outcome = outcomes.get(vacancy)
    if (outcome instanceof NoRoom && isEnough) {
      stack.remark(
        `Not launched, for lack of ${outcome.isQuota ? 'quota' : 'capacity'}, which min_count allows`,
        vacancy.name,
      )
    } else if (outcome instanceof Error) failures.push(outcome)
    else if (outcome) occupants.set(vacancy.slot, outcome)
  }
  for (const { instance, launched } of occupants.values()) if (launched) noteLaunch(aws, instance, filling)
  if (failures[0]) throw failures[0]
  return occupants
}

/** In a plan, the look-ups stand in for EC2's answer to the launch. */
async function warnOfObstacle(aws: Aws, demand: Demand | undefined): Promise<void> {
  const tags = demand?.vacancies[0]?.tags
  const obstacle = tags && (await launchObstacle(aws, await choicesOf(aws, demand.blueprint, demand.zone), tags))
  if (obstacle) aws.task.warn(`${DOOMED_LAUNCH}${obstacle}`)
}

function noteLaunch(aws: Aws, instance: Instance, { blueprint }: Filling): void {
  const details = [instance.InstanceType, blueprint.request.ImageId].flatMap((detail) => detail ?? [])
  note(aws, instances, instance, { action: 'create', name: instanceName(instance), details })
}
