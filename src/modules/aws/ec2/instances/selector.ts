import type { Filter, Instance } from '@aws-sdk/client-ec2'
import { admitsTags } from '../../../../aws/ec2/filters.ts'
import { instanceName, instances } from '../../../../aws/ec2/instance.ts'
import { type Tags, tagOf } from '../../../../aws/tags.ts'
import { MusterError } from '../../../../core/errors.ts'
import type { TaskContext } from '../../../sdk/module.ts'

/** A filter on state, or one that takes any value, singles nothing out. */
const narrows = ({ Name = '', Values = [] }: Filter) =>
  !Name.startsWith('instance-state-') && !Values.some((value) => /^[*?\s]*$/.test(value))

export function refuseEmptySelector(filters: readonly Filter[], hint: string): void {
  if (filters.some(narrows)) return
  throw new MusterError('this task does not say which instances it means, so it could act on any of them', { hint })
}

/** Playbooks often add the counted tag in a later task. A stack finds its instances by their slots in any case. */
export function warnOfEndlessLaunch(
  task: TaskContext,
  filters: readonly Filter[],
  tags: Tags | undefined,
  selector: string,
): void {
  if (task.cloud.ownership || admitsTags(filters, tags ?? new Map())) return
  task.warn(
    `the instances that this task launches do not match its ${selector}, so every run may launch more`,
    `Give them the tags that ${selector} looks for.`,
  )
}

/** A task that says `Env: test` must not end an instance that says `Env: prod`. */
export function refuseIgnoredTags(victims: readonly Instance[], tags: Tags | undefined): void {
  for (const victim of victims) {
    const [key, value] = [...(tags ?? [])].find(([key, value]) => tagOf(victim, key) !== value) ?? []
    if (key === undefined) continue
    throw new MusterError(
      `this task would terminate ${instances.idOf(victim)} (${instanceName(victim)}), which lacks the tag ${key}=${value} that the task gives`,
      { hint: `Tags that are given to set do not select. Select by that tag too, or leave it out of the task.` },
    )
  }
}

/** Filters by which an instance is singled out, and not merely placed or classed. */
const IDENTIFYING =
  /^(tag:|tag-value$|instance-id$|reservation-id$|client-token$|network-interface\.)|(address|dns-name)$/

/** Every instance has a Name of some kind, so such a selector says next to nothing about which ones are meant. */
export function namesOnlyAKey(filters: readonly Filter[]): boolean {
  const isBareKey = (filter: Filter) =>
    filter.Name === 'tag-key' || (/^tag:/.test(filter.Name ?? '') && !narrows(filter))
  return filters.some(isBareKey) && !filters.some((filter) => IDENTIFYING.test(filter.Name ?? '') && narrows(filter))
}

/** Those that the task could have launched, judged by its tags. None if it gives no tags. */
export const carryingTags = (found: readonly Instance[], tags: Tags | undefined): Instance[] =>
  tags?.size ? found.filter((each) => [...tags].every(([key, value]) => tagOf(each, key) === value)) : []

export const sparedByKey = (count: number) => ({
  message: `${count === 1 ? '1 instance stays' : `${count} instances stay`}, because this task selects by a tag's key alone`,
  hint: "Select by the tag's value too. A key alone terminates only instances that carry all the tags that the task gives.",
})
