import type { Filter, Instance, KeyPairInfo, SecurityGroup } from '@aws-sdk/client-ec2'
import { addresses } from '../aws/ec2/address.ts'
import { exactly } from '../aws/ec2/filters.ts'
import { instances, stateOf } from '../aws/ec2/instance.ts'
import { internetGateways } from '../aws/ec2/internet-gateway.ts'
import { keyPairs } from '../aws/ec2/key-pair.ts'
import type { Kind } from '../aws/ec2/kind.ts'
import { routeTables } from '../aws/ec2/route-table.ts'
import { securityGroups } from '../aws/ec2/security-group.ts'
import { spotRequests } from '../aws/ec2/spot-request.ts'
import { subnets } from '../aws/ec2/subnet.ts'
import { volumes } from '../aws/ec2/volume.ts'
import { vpcs } from '../aws/ec2/vpc.ts'
import type { Ec2 } from '../aws/ec2.ts'
import { stackOf, type Tagged, tagOf } from '../aws/tags.ts'
import { TAG } from '../core/ownership.ts'
import type { ResourceRow } from '../core/stack-events.ts'

/** Every kind that a stack can own, each before those that it depends on. */
export const KINDS: readonly Kind<Tagged>[] = [
  spotRequests,
  instances,
  addresses,
  volumes,
  keyPairs,
  securityGroups,
  subnets,
  routeTables,
  internetGateways,
  vpcs,
]

/** A resource that carries a stack's tag. */
export interface Holding<T extends Tagged = Tagged> {
  readonly kind: Kind<T>
  readonly resource: T
  readonly id: string
  readonly region: string
}

export const isA = <T extends Tagged>(kind: Kind<T>, holding: Holding): holding is Holding<T> => holding.kind === kind

export const ofKind = <T extends Tagged>(kind: Kind<T>, holdings: readonly Holding[]): Holding<T>[] =>
  holdings.filter((holding) => isA(kind, holding))

async function listKinds(ec2: Ec2, kinds: readonly Kind<Tagged>[], filters: Filter[]): Promise<Holding[]> {
  const lists = kinds.map(async (kind) =>
    (await kind.list(ec2, filters)).map((resource) => ({
      kind,
      resource,
      id: kind.idOf(resource),
      region: ec2.region,
    })),
  )
  return (await Promise.all(lists))
    .flat()
    .filter((each) => !(isA(instances, each) && stateOf(each.resource) === 'terminated'))
}

export async function holdingsOf(ec2: Ec2, stack: string, kinds = KINDS): Promise<Holding[]> {
  const listed = await listKinds(ec2, kinds, exactly({ [`tag:${TAG.stack}`]: stack }))
  // Compared again here, so that nothing is destroyed on the strength of how a filter is matched.
  return listed.filter(({ resource }) => stackOf(resource) === stack)
}

/** As `holdingsOf`, in fewer calls: one finds out which kinds are worth listing. */
export async function surveyHoldings(ec2: Ec2, stack: string): Promise<Holding[]> {
  const Filters = exactly({ key: TAG.stack, value: stack })
  const tags = await ec2.list('DescribeTags', { Filters, MaxResults: 1000 }, (page) => page.Tags)
  const ids = [...tags.map(({ ResourceId = '' }) => ResourceId), ...ec2.created]
  const prefixes = new Set(ids.map((id) => id.split('-')[0]))
  return holdingsOf(
    ec2,
    stack,
    KINDS.filter(({ idPrefix }) => prefixes.has(idPrefix)),
  )
}

/** Those of every stack in the region, by the stack's name. */
export async function allHoldings(ec2: Ec2): Promise<Map<string, Holding[]>> {
  const byStack = new Map<string, Holding[]>()
  for (const holding of await listKinds(ec2, KINDS, exactly({ 'tag-key': TAG.stack }))) {
    const stack = stackOf(holding.resource)
    if (stack !== undefined) byStack.set(stack, [...(byStack.get(stack) ?? []), holding])
  }
  return byStack
}

/** Leaves out the disks and spot requests that come and go with one of the instances. */
export function withoutParts(holdings: readonly Holding[]): Holding[] {
  const owned = new Set(ofKind(instances, holdings).map(({ id }) => id))
  const disks = instancesIn(holdings).flatMap(({ BlockDeviceMappings = [] }) => BlockDeviceMappings)
  const passing = new Set(disks.flatMap(({ Ebs }) => (Ebs?.DeleteOnTermination ? Ebs.VolumeId : [])))
  return holdings.filter(
    (each) => !(isA(spotRequests, each) ? owned.has(each.resource.InstanceId ?? '') : passing.has(each.id)),
  )
}

export function rowOf({ kind, resource, id, region }: Holding): ResourceRow {
  const own =
    kind === instances ? undefined : ((resource as SecurityGroup).GroupName ?? (resource as KeyPairInfo).KeyName)
  return { kind: kind.label, name: own ?? tagOf(resource, 'Name') ?? tagOf(resource, TAG.slot) ?? id, id, region }
}

export const instancesIn = (holdings: readonly Holding[]): Instance[] =>
  ofKind(instances, holdings).map(({ resource }) => resource)
