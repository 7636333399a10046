import type { Instance } from '@aws-sdk/client-ec2'
import { instanceName, instances, isLive, stateOf } from '../../aws/ec2/instance.ts'
import type { HostRow, StackView } from '../../core/stack-events.ts'
import { latestExpiry } from '../expiry.ts'
import { isA, type OwnedResource, ofKind, rowOf, withoutParts } from '../owned.ts'
import type { HostRecord } from '../state/records.ts'

export const byName = (a: { name: string }, b: { name: string }): number =>
  a.name.localeCompare(b.name, 'en', { numeric: true })

export function hostRow(
  { id, region, resource: instance }: OwnedResource<Instance>,
  { login, groups = [] }: HostRecord,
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
  }
}

export function viewOf(
  stack: string,
  owned: readonly OwnedResource[],
  recordOf: (id: string) => HostRecord,
): StackView {
  const live = ofKind(instances, owned).filter(({ resource }) => isLive(resource))
  return {
    stack,
    hosts: live.map((each) => hostRow(each, recordOf(each.id))).sort(byName),
    resources: withoutParts(owned)
      .filter((each) => !isA(instances, each))
      .map(rowOf),
    expiresAt: latestExpiry(owned)?.toISOString() ?? null,
  }
}
