// Launching outside a stack, where there are no slots.
import type { Instance } from '@aws-sdk/client-ec2'
import { TAG } from '../../../../../core/ownership.ts'
import type { Aws } from '../../../aws-module.ts'
import type { Blueprint } from '../blueprint.ts'
import { defaultSubnets } from '../lookups.ts'
import { type Choice, choicesOf, settledFor } from './choices.ts'
import type { Occupant } from './occupy.ts'
import { runInstances } from './run-instances.ts'
import { inLine, isShortage, noRoom, type Refusal } from './shortage.ts'

export interface Wanted {
  readonly count: number
  /** How many the task has already. */
  readonly held?: number
  /** Later runs look for it by its Name, in the first zone, so one that lands in another must say that it is meant. */
  readonly isFoundByName?: boolean
}

/** That many new instances, in one call for each choice until one is granted. */
export async function launchAnew(aws: Aws, blueprint: Blueprint, wanted: Wanted): Promise<Occupant[]> {
  const { count, held = 0 } = wanted
  if (count <= 0) return []
  const since = performance.now()
  const name = blueprint.tags?.get('Name') ?? (count === 1 ? 'an instance' : `${count} instances`)
  const needed = (blueprint.leeway?.minCount ?? held + count) - held

  async function launch(choice: Choice): Promise<Instance[]> {
    const tags = new Map(blueprint.tags)
    const isElsewhere = wanted.isFoundByName && choice.zone !== (await defaultSubnets(aws))[0]?.AvailabilityZone
    if (isElsewhere) tags.set(TAG.anyZone, 'true')
    const resolved = await choice.resolve()
    return inLine(aws, choice, since, () =>
      runInstances(aws, resolved, { name, tags, count, least: Math.max(1, needed) }),
    )
  }

  const choices = await choicesOf(aws, blueprint)
  const refusals: Refusal[] = []
  let launched: Instance[] = []
  // The user's own token is bound to one set of parameters.
  for (const choice of blueprint.request.ClientToken ? choices.slice(0, 1) : choices) {
    try {
      launched = await launch(choice)
      const settled = settledFor(choice)
      if (settled) aws.task.warn(settled)
      break
    } catch (error) {
      if (!isShortage(error)) throw error
      refusals.push({ choice, error })
    }
  }
  const [refusal, ...others] = refusals
  if (refusal && launched.length < needed) throw noRoom(name, [refusal, ...others])
  if (launched.length < count) aws.task.warn(`EC2 had room for ${launched.length} of ${count}, which min_count allows`)
  return launched.map((instance) => ({ instance, launched: true }))
}
