import type { Instance, InstanceStateName } from '@aws-sdk/client-ec2'
import { TaskFailure } from '../../core/errors.ts'
import { chunks, firstFew } from '../../core/lists.ts'
import { TAG } from '../../core/ownership.ts'
import { instanceProfiles } from '../iam/instance-profile.ts'
import { isPlaceholder } from '../placeholders.ts'
import { uses } from '../resource-kind.ts'
import { ignoring, unlessDenied } from '../runtime/errors.ts'
import { stackOf, tagOf } from '../tags.ts'
import { addresses } from './address.ts'
import { withImpliedTags } from './batch-tag.ts'
import { exactly } from './filters.ts'
import { internetGateways } from './internet-gateway.ts'
import { forgetMade } from './just-made.ts'
import { keyPairs } from './key-pair.ts'
import { type Ec2Kind, ec2Kind } from './kind.ts'
import { networkInterfaces } from './network-interface.ts'
import { placementGroups } from './placement-group.ts'
import { routeTables } from './route-table.ts'
import { securityGroups } from './security-group.ts'
import { type Ec2, ec2Service } from './service.ts'
import { subnets } from './subnet.ts'
import { volumes } from './volume.ts'
import { vpcs } from './vpc.ts'

export const instances: Ec2Kind<Instance> = ec2Kind<Instance>({
  label: 'instance',
  topic: 'machines',
  type: 'instance',
  idPrefix: 'i',
  idFilter: 'instance-id',
  idOf: ({ InstanceId = '' }) => InstanceId,
  list: (ec2, Filters) =>
    ec2.list('DescribeInstances', { Filters, MaxResults: 1000 }, ({ Reservations = [] }) =>
      Reservations.flatMap(({ Instances = [] }) => Instances.map(withImpliedTags)),
    ),
  status: (instance) => (isLive(instance) ? 'ready' : stateOf(instance) === 'terminated' ? 'gone' : 'deleting'),
  dependsOn: () => [
    { ...uses<Instance>(addresses, ({ InstanceId }) => [InstanceId]), optional: true },
    uses(volumes, ({ InstanceId }) => [InstanceId]),
    uses(networkInterfaces, ({ NetworkInterfaces = [] }) => NetworkInterfaces.map((each) => each.NetworkInterfaceId)),
    uses(placementGroups, ({ Placement }) => [Placement?.GroupName]),
    uses(keyPairs, ({ KeyName }) => [KeyName]),
    uses(securityGroups, groupIdsOf),
    uses(subnets, subnetIdsOf),
    uses(routeTables, subnetIdsOf),
    uses(internetGateways, ({ VpcId }) => [VpcId]),
    uses(vpcs, ({ VpcId }) => [VpcId]),
    uses(instanceProfiles, ({ IamInstanceProfile }) => [IamInstanceProfile?.Arn?.split('/').at(-1)]),
  ],
  listEveryones: (session) => instances.list(session.api(ec2Service), exactly({ 'instance-state-name': LIVE_STATES })),
  explainUse: (users) => `it is used by ${firstFew(users.map(describe), 3)}`,
  parts: ({ BlockDeviceMappings = [], NetworkInterfaces = [], SpotInstanceRequestId }) => [
    SpotInstanceRequestId,
    ...NetworkInterfaces.flatMap((each) => (each.Attachment?.DeleteOnTermination ? each.NetworkInterfaceId : [])),
    ...BlockDeviceMappings.flatMap(({ Ebs }) => (Ebs?.DeleteOnTermination ? Ebs.VolumeId : [])),
  ],
  remove: (ec2, instance) => terminate(ec2, [instance]),
})

const subnetIdsOf = ({ SubnetId, NetworkInterfaces = [] }: Instance) => [
  SubnetId,
  ...NetworkInterfaces.map((each) => each.SubnetId),
]

const groupIdsOf = ({ SecurityGroups = [], NetworkInterfaces = [] }: Instance) =>
  [...SecurityGroups, ...NetworkInterfaces.flatMap(({ Groups = [] }) => Groups)].map(({ GroupId }) => GroupId)

function describe(instance: Instance): string {
  const [id, name, stack] = [instances.idOf(instance), instanceName(instance), stackOf(instance)]
  if (isPlaceholder(id)) return name
  const notes = [name !== id && name, stack && `stack ${stack}`].filter(Boolean)
  return notes.length > 0 ? `${id} (${notes.join(', ')})` : id
}

export const LIVE_STATES = ['pending', 'running', 'stopping', 'stopped']

export const stateOf = ({ State }: Instance): InstanceStateName => State?.Name ?? 'pending'

export const inState = (all: readonly Instance[], ...states: InstanceStateName[]): Instance[] =>
  all.filter((each) => states.includes(stateOf(each)))

export const isLive = (instance: Instance): boolean => LIVE_STATES.includes(stateOf(instance))

export const slotOf = (instance: Instance): string => tagOf(instance, TAG.slot) ?? ''

export const isProtected = (instance: Instance): boolean => tagOf(instance, TAG.protect) !== undefined

/** The live instances that are to take the place of another live one, with that one. */
export function successionsIn(all: Iterable<Instance>): Map<Instance, Instance> {
  const live = new Map([...all].filter(isLive).map((each) => [each.InstanceId, each]))
  const pairs = [...live.values()].flatMap((successor) => {
    const predecessor = live.get(tagOf(successor, TAG.succeeds) ?? '')
    const isPair = predecessor && predecessor !== successor && slotOf(predecessor) === slotOf(successor)
    return isPair ? [[successor, predecessor] as const] : []
  })
  return new Map(pairs)
}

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

const PROTECTIONS = {
  termination: { Attribute: 'disableApiTermination', field: 'DisableApiTermination' },
  stop: { Attribute: 'disableApiStop', field: 'DisableApiStop' },
} as const

/** EC2's own. Either keeps an instance from being terminated. */
export type Protection = keyof typeof PROTECTIONS

/** None if the credentials may not ask. */
export async function protectionsOf(ec2: Ec2, { InstanceId }: Instance): Promise<Protection[]> {
  const found: Protection[] = []
  for (const protection of ['termination', 'stop'] as const) {
    const { Attribute, field } = PROTECTIONS[protection]
    const answer = await ec2.call('DescribeInstanceAttribute', { InstanceId, Attribute }).catch(unlessDenied)
    if (answer?.[field]?.Value) found.push(protection)
  }
  return found
}

export const liftProtection = (ec2: Ec2, { InstanceId }: Instance, protection: Protection) =>
  ec2.call('ModifyInstanceAttribute', { InstanceId, [PROTECTIONS[protection].field]: { Value: false } })

const idBatches = (some: readonly Instance[]) => chunks(some.map(instances.idOf), 500)

export async function stopInstances(ec2: Ec2, some: readonly Instance[]): Promise<void> {
  for (const InstanceIds of idBatches(some)) await ec2.call('StopInstances', { InstanceIds })
}

export async function startInstances(ec2: Ec2, some: readonly Instance[]): Promise<void> {
  for (const InstanceIds of idBatches(some)) await ec2.call('StartInstances', { InstanceIds })
}

export async function terminate(ec2: Ec2, victims: readonly Instance[]): Promise<void> {
  // A persistent spot request would launch a successor.
  const requests = victims.flatMap(({ SpotInstanceRequestId }) => SpotInstanceRequestId || [])
  for (const SpotInstanceRequestIds of chunks(requests, 100)) {
    await ec2.call('CancelSpotInstanceRequests', { SpotInstanceRequestIds }).catch(ignoring('.NotFound'))
  }
  for (const part of victims.flatMap((victim) => instances.parts?.(victim) ?? [])) if (part) forgetMade(ec2, part)
  for (const InstanceIds of idBatches(victims)) await ec2.call('TerminateInstances', { InstanceIds })
}
