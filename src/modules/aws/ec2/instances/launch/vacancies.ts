import type { Instance } from '@aws-sdk/client-ec2'
import { instances } from '../../../../../aws/ec2/instance.ts'
import type { Ownership } from '../../../../../aws/ownership.ts'
import { MOST_TAGS, type Tags, tagsOf } from '../../../../../aws/tags.ts'
import { TAG } from '../../../../../core/ownership.ts'
import type { Aws } from '../../../aws-module.ts'
import { creationTags } from '../../../create.ts'
import type { Blueprint } from '../blueprint.ts'
import type { Goal } from '../power.ts'
import { withLaunchRecord } from './launch-record.ts'
import type { Vacancy } from './orders.ts'
import type { Roster } from './roster.ts'

/** The slots of one task, and what should be in them. */
export interface Filling {
  readonly stack: Ownership
  readonly slots: readonly string[]
  readonly blueprint: Blueprint
  readonly goal: Goal
  readonly roster: Roster
  /** The task is one item of a series. */
  readonly isSeries: boolean
}

/** How a new instance stands to the one that its slot had. */
export interface Replacing {
  readonly holder: Instance
  readonly destroysFirst: boolean
}

export function vacancyIn(aws: Aws, filling: Filling, slot: string, replacing?: Replacing): Vacancy {
  const { stack, slots, blueprint } = filling
  const givenName = blueprint.tags?.get('Name')
  const needed = creationTags(aws, instances, slot, blueprint.tags)
  const { holder, destroysFirst } = replacing ?? {}
  if (blueprint.protect ?? (holder && tagsOf(holder).has(TAG.protect))) needed.set(TAG.protect, 'true')
  if (holder && !destroysFirst) needed.set(TAG.succeeds, instances.idOf(holder))
  const inherited = [...(holder ? tagsOf(holder) : [])].filter(([key]) => key === TAG.host || key === TAG.groups)
  const useful: Tags = new Map([
    ...needed,
    ...inherited,
    ...stack.hostTags(givenName ?? ''),
    ...(destroysFirst ? [[TAG.rolling, 'true'] as const] : []),
  ])
  return {
    slot,
    name: (slots.length === 1 && givenName) || slot,
    // A host's name is worth recording, but never worth a refused launch.
    tags: withLaunchRecord(useful, blueprint.request).size <= MOST_TAGS ? useful : needed,
    isNumbered: slot === `${givenName}#1` && filling.isSeries,
    predecessor: destroysFirst ? undefined : holder,
  }
}
