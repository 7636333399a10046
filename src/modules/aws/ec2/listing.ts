// What the modules that list one kind of resource have in common.

import type { Filter } from '@aws-sdk/client-ec2'
import { exactly } from '../../../aws/ec2/filters.ts'
import type { Ec2Kind } from '../../../aws/ec2/kind.ts'
import { isPlaceholder } from '../../../aws/placeholders.ts'
import type { Tagged } from '../../../aws/tags.ts'
import { unlessEmpty } from '../../../core/lists.ts'
import { listOf, text } from '../../sdk/params.ts'
import type { Aws } from '../aws-module.ts'
import { plannedToBuildOn } from '../named.ts'
import { resourceFields } from '../results.ts'

export const idsParam = () => listOf(text()).default([])
export const listedFields = (resource: Tagged) => resourceFields(resource, 'all tags')

/** Ids go in a filter, so one that does not exist is merely missing from the list. */
export async function listResources<T extends Tagged>(
  aws: Aws,
  kind: Ec2Kind<T>,
  given: readonly Filter[],
  wantedIds: string[] = [],
) {
  const all = [...given, ...exactly({ [kind.idFilter]: unlessEmpty(wantedIds) })]
  const found = await kind.list(aws.ec2, all)
  const unmade = all.flatMap(({ Values = [] }) => Values.filter(isPlaceholder))
  if (unmade.length === 0) return found
  aws.task.warn('this task asks about something that does not exist yet, so its result cannot be known in advance')
  const isAskedFor = (resource: T) => Object.values(resource).some((value) => unmade.includes(value))
  return [...found, ...plannedToBuildOn(aws, kind).filter(isAskedFor)]
}
