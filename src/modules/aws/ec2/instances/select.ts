import type { Filter, Instance } from '@aws-sdk/client-ec2'
import { instances, isLive, oldestFirst } from '../../../../aws/ec2/instance.ts'
import { lookUntil } from '../../../../aws/runtime/wait.ts'
import { tagOf } from '../../../../aws/tags.ts'
import { TAG } from '../../../../core/ownership.ts'
import type { Aws } from '../../aws-module.ts'
import { isOurs } from '../../lifecycle.ts'
import { plannedMatching } from './launch/planned.ts'

/** The instances that match, in any state. An id that this run has just been given is waited for. */
export async function describe(aws: Aws, filters: Filter[]): Promise<Instance[]> {
  const { ec2, task } = aws
  const asked = filters.find(({ Name }) => Name === 'instance-id')?.Values ?? []
  const justLaunched = asked.filter((id) => ec2.created.has(id))
  if (filters.some(({ Name }) => /^tag(:Name|-key|-value)$/.test(Name ?? ''))) await aws.stack?.naming.finished()
  let found: Instance[] = []
  await lookUntil(ec2, (filters.length === 1 ? 12 : 1) * ec2.lagMs, async () => {
    found = await instances.list(ec2, filters)
    const listed = new Set(found.map(instances.idOf))
    return justLaunched.every((id) => listed.has(id)) || undefined
  })
  aws.stack?.roll.learn(found)
  const shown = found.filter((each) => asked.length > 0 || !aws.stack?.roll.isHidden(instances.idOf(each)))
  // A launch that did not wait had no public address yet; this is where the playbook learns it.
  const isKnown = (each: Instance) => (aws.stack ? isOurs(aws, each) : ec2.created.has(instances.idOf(each)))
  for (const instance of shown.filter(isLive).filter(isKnown)) task.cloud.instances.learn(instance, { ec2 })
  return [...shown, ...plannedMatching(aws, filters)]
}

/** The live instances that match, oldest first. */
export async function select(aws: Aws, filters: Filter[]): Promise<Instance[]> {
  const found = await describe(aws, filters)
  return found.filter((each) => isLive(each) && !aws.stack?.hasEnded(instances.idOf(each))).sort(oldestFirst)
}

export interface Selector {
  readonly filters: Filter[]
  /** Of those in other subnets, only one that a launch had to put there is meant. */
  readonly usualSubnet?: string | undefined
}

export async function selectBy(aws: Aws, { filters, usualSubnet }: Selector): Promise<Instance[]> {
  const found = await select(aws, filters)
  return found.filter((each) => !usualSubnet || each.SubnetId === usualSubnet || tagOf(each, TAG.anyZone))
}

/** In a stack, its own instances hide others' that happen to match too. */
export function ownFirst(aws: Aws, found: Instance[]): Instance[] {
  const own = found.filter((instance) => isOurs(aws, instance))
  return own.length > 0 ? own : found
}
