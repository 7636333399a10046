import type { Filter } from '@aws-sdk/client-ec2'
import { shortHash } from '../../../../core/short-hash.ts'
import { toText } from '../../../../python/text.ts'
import type { TaskContext } from '../../../sdk/module.ts'
import { LONGEST_PLAIN_SLOT, slotTag } from '../../create.ts'
import { type Blueprint, subnetIdOf } from './blueprint.ts'

const dictionaryKey = ({ item }: TaskContext) =>
  item instanceof Map && item.has('key') && item.has('value') ? toText(item.get('key') ?? '') : undefined

function slotName(task: TaskContext, { tags, request }: Blueprint): string {
  const key = dictionaryKey(task)
  return (tags?.get('Name') || request.ClientToken || task.name) + (key === undefined ? '' : `/${key}`)
}

/**
 * The slots of a launch. Call it before the first `await`, so that ties get their ordinals in item order.
 * With no count, a task that repeats an earlier task's Name and image means that task's instances, as in Ansible.
 */
export function claimSlots(task: TaskContext, blueprint: Blueprint, count: number | undefined): string[] {
  const { claimedSlots, launches } = task.cloud.ledger
  const ordinals = task.cloud.ledger.ordinals.instances
  const { tags, request } = blueprint
  const description = JSON.stringify([tags?.get('Name'), request.ImageId, subnetIdOf(request)])
  const place = JSON.stringify(task.at)
  const name = slotName(task, blueprint)

  function refersBack() {
    const earlier = count === undefined && tags?.get('Name') ? launches.get(description) : undefined
    return earlier?.place === place ? undefined : earlier?.slots
  }

  function claim() {
    const last = ordinals.get(name) ?? 0
    const slots = Array.from({ length: count ?? 1 }, (_, index) => slotAt(name, last + index + 1))
    ordinals.set(name, last + slots.length)
    launches.set(description, { place, slots: [...(launches.get(description)?.slots ?? []), ...slots] })
    return slots
  }

  const slots = claimedSlots.get(task.invocation) ?? refersBack() ?? claim()
  claimedSlots.set(task.invocation, slots)
  return slots
}

/** The name of the slots that `exact_count` fills. Tasks that count the same instances share it. */
export function countedName(task: TaskContext, { tags }: Blueprint, selector: readonly Filter[]): string {
  const terms = selector.map(({ Name, Values }) => JSON.stringify([Name, Values])).sort()
  return `${tags?.get('Name') || task.name}@${shortHash(terms.join(), 6)}`
}

/** The slot exactly as its tag holds it. A long name is cut short, so that the ordinal is never lost. */
export function slotAt(name: string, ordinal: number): string {
  const whole = slotTag(`${name}#${ordinal}`)
  if (whole.length <= LONGEST_PLAIN_SLOT) return whole
  return slotTag(`${name.slice(0, 150)}~${shortHash(name, 12)}#${ordinal}`)
}

export const ordinalOf = (slot = ''): number => Number(/#(\d+)(~\w+)?$/.exec(slot)?.[1] ?? 0)
