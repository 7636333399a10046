import type { Instance, InstanceStateName } from '@aws-sdk/client-ec2'
import { TaskFailure } from '../../core/errors.ts'
import { chunks } from '../../core/lists.ts'
import { TAG } from '../../core/ownership.ts'
import type { Ec2 } from '../ec2.ts'
import { ignoring } from '../runtime/errors.ts'
import { tagOf } from '../tags.ts'
import type { Kind } from './kind.ts'

export const instances: Kind<Instance> = {
  label: 'instance',
  type: 'instance',
  idPrefix: 'i',
  idFilter: 'instance-id',
  idOf: ({ InstanceId = '' }) => InstanceId,
  list: (ec2, Filters) =>
    ec2.list('DescribeInstances', { Filters, MaxResults: 1000 }, ({ Reservations = [] }) =>
      Reservations.flatMap(({ Instances = [] }) => Instances),
    ),
  remove: (ec2, instance) => terminate(ec2, [instance]),
}

export const LIVE_STATES = ['pending', 'running', 'stopping', 'stopped']

export const stateOf = ({ State }: Instance): InstanceStateName => State?.Name ?? 'pending'

export const isLive = (instance: Instance): boolean => LIVE_STATES.includes(stateOf(instance))

export const instanceName = (instance: Instance): string =>
  tagOf(instance, 'Name') ?? tagOf(instance, TAG.slot) ?? instances.idOf(instance)

export const oldestFirst = (a: Instance, b: Instance): number =>
  (a.LaunchTime?.getTime() ?? 0) - (b.LaunchTime?.getTime() ?? 0) || (instances.idOf(a) < instances.idOf(b) ? -1 : 1)

export function addressesOf(instance: Instance): string[] {
  const { PublicIpAddress, PublicDnsName, PrivateIpAddress, PrivateDnsName, NetworkInterfaces = [] } = instance
  const more = NetworkInterfaces.flatMap(({ PrivateIpAddresses = [], Ipv6Addresses = [] }) => [
    ...PrivateIpAddresses.flatMap(({ PrivateIpAddress, Association }) => [PrivateIpAddress, Association?.PublicIp]),
    ...Ipv6Addresses.map(({ Ipv6Address }) => Ipv6Address),
  ])
  return [PublicIpAddress, PublicDnsName, PrivateIpAddress, PrivateDnsName, ...more].flatMap((each) => each || [])
}

/** For an instance that was terminated or stopped while muster waited for it. */
export function endedEarly(instance: Instance): TaskFailure {
  const [id, reason] = [instances.idOf(instance), instance.StateReason?.Message || instance.StateReason?.Code]
  const what = isLive(instance) ? 'stopped' : 'terminated'
  return new TaskFailure(`${instanceName(instance)} (${id}) was ${what}: ${reason || 'EC2 gave no reason'}`, {
    instance_ids: [id],
  })
}

export async function terminate(ec2: Ec2, victims: readonly Instance[]): Promise<void> {
  // A persistent spot request would launch a successor.
  const requests = victims.flatMap(({ SpotInstanceRequestId }) => SpotInstanceRequestId || [])
  for (const SpotInstanceRequestIds of chunks(requests, 100)) {
    await ec2.call('CancelSpotInstanceRequests', { SpotInstanceRequestIds }).catch(ignoring('.NotFound'))
  }
  for (const InstanceIds of chunks(victims.map(instances.idOf), 500)) {
    await ec2.call('TerminateInstances', { InstanceIds })
  }
}
