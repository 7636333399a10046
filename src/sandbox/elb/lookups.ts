import { randomBytes } from 'node:crypto'
import type { Action, Tag } from '@aws-sdk/client-elastic-load-balancing-v2'
import { ApiError } from '../api/api-error.ts'
import type { Region } from '../ec2/region.ts'
import type { Balancer, Entity, Listener, TargetGroup } from './records.ts'

export const invalid = (message: string) => new ApiError('ValidationError', message)

export const newArn = ({ name, accountId }: Region, path: string) =>
  `arn:aws:elasticloadbalancing:${name}:${accountId}:${path}/${randomBytes(8).toString('hex')}`

export function checkName(name = ''): void {
  if (!/^(?!-|internal-)[a-z\d-]{1,32}(?<!-)$/i.test(name)) throw invalid(`The name '${name}' is not allowed`)
}

export function mergedTags(present: readonly Tag[], added: readonly Tag[] | undefined): Tag[] {
  if (added?.length === 0) throw invalid('Tags must have at least one member')
  const odd = added?.find(({ Key, Value = '' }) => !/^[\p{L}\p{Z}\p{N}_.:/=+\-@]*$/u.test(Key + Value))
  if (odd) throw invalid(`The tag '${odd.Key}' has a character that is not allowed`)
  return [...new Map([...present, ...(added ?? [])].map((tag) => [tag.Key, tag])).values()]
}

export const visible = <T extends Entity>({ world }: Region, all: ReadonlyMap<string, T>): T[] =>
  [...all.values()].filter(({ madeAt }) => world.clock.now() - madeAt >= (world.faults.resourceLag ?? 0))

export function balancerAt(region: Region, key: string | undefined): Balancer {
  const found = visible(region, region.elb.balancers).find((each) => each.arn === key || each.LoadBalancerName === key)
  if (!found) throw new ApiError('LoadBalancerNotFound', 'One or more load balancers not found')
  return found
}

export function groupAt(region: Region, key: string | undefined): TargetGroup {
  const found = visible(region, region.elb.groups).find((each) => each.arn === key || each.TargetGroupName === key)
  if (!found) throw new ApiError('TargetGroupNotFound', 'One or more target groups not found')
  return found
}

export const entityAt = (region: Region, arn = ''): Entity =>
  arn.includes(':targetgroup/') ? groupAt(region, arn) : balancerAt(region, arn)

export const listenersIn = ({ elb }: Region): Listener[] =>
  [...elb.balancers.values()].flatMap((each) => each.listeners)

export function listenerAt(region: Region, arn: string | undefined): Listener {
  const found = listenersIn(region).find(({ ListenerArn }) => ListenerArn === arn)
  if (!found) throw new ApiError('ListenerNotFound', 'One or more listeners not found')
  return found
}

export const groupsNamedBy = (actions: readonly Action[] = []): string[] =>
  actions.flatMap(
    ({ ForwardConfig }) => ForwardConfig?.TargetGroups?.map(({ TargetGroupArn = '' }) => TargetGroupArn) ?? [],
  )

export const balancersUsing = ({ elb }: Region, { arn }: TargetGroup): Balancer[] =>
  [...elb.balancers.values()].filter(({ listeners }) =>
    listeners.some(({ DefaultActions = [], rules }) =>
      groupsNamedBy([...DefaultActions, ...rules.flatMap(({ Actions = [] }) => Actions)]).includes(arn),
    ),
  )

export function page<T>({ world }: Region, { Marker }: { Marker?: string | undefined }, all: readonly T[]) {
  const [start, size] = [Number(Marker ?? 0), world.faults.shortPages ?? 400]
  return {
    items: all.slice(start, start + size),
    NextMarker: start + size < all.length ? `${start + size}` : undefined,
  }
}

export const attributesOf = ({ attributes }: Entity) => ({
  Attributes: [...attributes].map(([Key, Value]) => ({ Key, Value })),
})

/** Only the keys that it has a default for exist. */
export function setAttributes(
  entity: Entity,
  given: readonly { Key?: string | undefined; Value?: string | undefined }[] = [],
) {
  const unknown = given.find(({ Key = '' }) => !entity.attributes.has(Key))
  if (unknown) throw invalid(`The attribute key '${unknown.Key}' is not recognized`)
  for (const { Key = '', Value = '' } of given) entity.attributes.set(Key, Value)
  return attributesOf(entity)
}
