import type { Instance } from '@aws-sdk/client-ec2'
import { instanceName, instances, isLive, stateOf, successionsIn } from '../../aws/ec2/instance.ts'
import { tagOf } from '../../aws/tags.ts'
import { TAG } from '../../core/ownership.ts'
import type { HostRow, StackView } from '../../core/stack-events.ts'
import { earliestCreation, latestExpiry } from '../expiry.ts'
import { isA, type OwnedResource, ofKind, rowOf, withoutParts } from '../owned.ts'
import type { HostRecord } from '../state/records.ts'
import type { HostFinder } from './host-record.ts'

export const inNaturalOrder = new Intl.Collator('en', { numeric: true }).compare

export const byName = (a: { name: string }, b: { name: string }): number => inNaturalOrder(a.name, b.name)

/** The live instances as hosts, in the order of their names. A successor comes after its predecessor. */
export function hostRows(owned: readonly OwnedResource[], hostOf: HostFinder): HostRow[] {
  const live = ofKind(instances, owned).filter(({ resource }) => isLive(resource))
  const predecessors = successionsIn(live.map(({ resource }) => resource))
  const rows = live.map((each) => {
    const predecessor = predecessors.get(each.resource)
    const own = hostOf(each.resource)
    return hostRow(each, predecessor && !own.login ? hostOf(predecessor) : own, predecessor)
  })
  return rows.sort((a, b) => byName(a, b) || Number(a.rolling) - Number(b.rolling))
}

function hostRow(
  { id, region, resource: instance }: OwnedResource<Instance>,
  { login, groups = [] }: HostRecord,
  predecessor: Instance | undefined,
): HostRow {
  // A host that was added by its address is easier to know by its Name tag.
  const named = login && login.host !== login.address
  return {
    name: named ? login.host : instanceName(instance),
    id,
    region,
    state: stateOf(instance),
    instanceType: instance.InstanceType ?? '',
    spot: instance.InstanceLifecycle === 'spot',
    publicIp: instance.PublicIpAddress || null,
    privateIp: instance.PrivateIpAddress || null,
    user: login?.user ?? null,
    groups,
    launchedAt: instance.LaunchTime?.toISOString() ?? null,
    succeeds: predecessor?.InstanceId ?? null,
    rolling: predecessor !== undefined || tagOf(instance, TAG.rolling) !== undefined,
  }
}

export function viewOf(stack: string, owned: readonly OwnedResource[], hostOf: HostFinder): StackView {
  return {
    stack,
    hosts: hostRows(owned, hostOf),
    resources: withoutParts(owned)
      .filter((each) => !isA(instances, each))
      .map(rowOf),
    createdAt: earliestCreation(owned)?.toISOString() ?? null,
    expiresAt: latestExpiry(owned)?.toISOString() ?? null,
  }
}
