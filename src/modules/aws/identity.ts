// Which resource a task means, when it gives no id.

import type { Instance } from '@aws-sdk/client-ec2'
import type { ResourceKind } from '../../aws/resource-kind.ts'
import { stackOf, type Tagged, tagOf } from '../../aws/tags.ts'
import { MusterError } from '../../core/errors.ts'
import { TAG } from '../../core/ownership.ts'
import { toText } from '../../python/text.ts'
import type { TaskContext } from '../sdk/module.ts'
import { ParameterError } from '../sdk/read-arguments.ts'
import type { Aws } from './aws-module.ts'
import { listInSlot, preferred, slotTag } from './create.ts'
import { isOurs } from './lifecycle.ts'

export const isForeign = (aws: Aws, resource: Tagged) => stackOf(resource) !== undefined && !isOurs(aws, resource)

/**
 * The one match of a look-up by name or tags. Names need not be unique, so a stack passes over another stack's
 * resource and makes its own. A task that removes is shown that resource, so that it is refused and not just idle.
 */
export function onlyMatch<T extends Tagged>(
  aws: Aws,
  kind: ResourceKind<T>,
  matches: readonly T[],
  selector: string,
  state: 'present' | 'absent',
) {
  const own = aws.stack ? matches.filter((match) => isOurs(aws, match)) : []
  if (own.length > 0) {
    // Two in one slot are twins from two runs at once, of which one is about to go.
    const slots = new Set(own.map((match) => tagOf(match, TAG.slot)))
    if (slots.size > 1) throw ambiguous(kind, own, selector)
    return preferred(aws, kind, own)
  }
  const usable = matches.filter((match) => !isForeign(aws, match))
  if (usable.length > 1) throw ambiguous(kind, usable, selector)
  return usable[0] ?? (state === 'absent' ? matches[0] : undefined)
}

const ambiguous = <T extends Tagged>(kind: ResourceKind<T>, matches: readonly T[], selector: string) =>
  new MusterError(`more than one ${kind.label} has ${selector}: ${matches.map(kind.idOf).sort().join(', ')}`, {
    hint: 'Name the one that you mean by its id.',
  })

/** What this stack made for a slot. */
export async function findInSlot<T extends Tagged>(
  aws: Aws,
  kind: ResourceKind<T>,
  slot: string,
): Promise<T | undefined> {
  return preferred(aws, kind, await listInSlot(aws, kind, slotTag(slot)))
}

/** The slot of a resource that nothing but its task identifies. Call it from `prepare`, which runs in item order. */
export function taskSlot(task: TaskContext): string {
  const { name, host, item } = task
  const key = item instanceof Map && item.has('value') ? item.get('key') : undefined
  return nextSlot(
    task,
    [name, host !== 'localhost' && host, key !== undefined && toText(key)].filter(Boolean).join('/'),
  )
}

/** The first slot of this name that no earlier task of the run has taken. */
export function nextSlot({ invocation, cloud }: TaskContext, stem: string): string {
  const { claimedSlots, ordinals } = cloud.ledger
  const repeated = claimedSlots.get(invocation)?.[0]
  if (repeated) return repeated
  const ordinal = (ordinals.others.get(stem) ?? 0) + 1
  ordinals.others.set(stem, ordinal)
  claimedSlots.set(invocation, [`${stem}#${ordinal}`])
  return `${stem}#${ordinal}`
}

/** For what belongs to an instance: the instance's own slot, so that a replacement inherits it. */
export const slotOfInstance = (aws: Aws, instance: Instance): string =>
  (isOurs(aws, instance) ? tagOf(instance, TAG.slot) : undefined) ?? instance.InstanceId ?? ''

/** Empty text usually comes from a variable that was not set, and must never widen a selector. */
export function refuseEmpty<A extends object>(args: A, ...names: (keyof A & string)[]): void {
  const empty = names.find((name) => typeof args[name] === 'string' && args[name].trim() === '')
  if (empty) {
    throw new ParameterError(empty, `${empty} is empty`, 'Give it a value, or leave it out with "default(omit)".')
  }
}

export function requireOneOf<A extends object>(args: A, purpose: string, ...names: (keyof A & string)[]): void {
  if (names.some((name) => args[name] !== undefined)) return
  throw new ParameterError(names[0] ?? '', `${names.join(' or ')} is needed to ${purpose}`)
}
