// Load balancers and target groups keep their lesser settings as attributes, whose values are all text.

import type { LoadBalancer } from '../../../aws/elb/load-balancer.ts'
import type { Elb } from '../../../aws/elb/service.ts'
import type { TargetGroup } from '../../../aws/elb/target-group.ts'
import { isPlaceholder } from '../../../aws/placeholders.ts'
import type { Fields } from '../../../core/value.ts'
import type { Change } from '../lifecycle.ts'

export interface Attribute {
  readonly Key?: string | undefined
  readonly Value?: string | undefined
}

export type WantedAttributes = Readonly<Record<string, string | number | boolean | undefined>>

export const attributesOfBalancer = async (elb: Elb, { LoadBalancerArn }: LoadBalancer): Promise<Attribute[]> =>
  isPlaceholder(LoadBalancerArn)
    ? []
    : ((await elb.call('DescribeLoadBalancerAttributes', { LoadBalancerArn })).Attributes ?? [])

export const attributesOfGroup = async (elb: Elb, { TargetGroupArn }: TargetGroup): Promise<Attribute[]> =>
  isPlaceholder(TargetGroupArn)
    ? []
    : ((await elb.call('DescribeTargetGroupAttributes', { TargetGroupArn })).Attributes ?? [])

/** One change for all that differ, since some are valid only together. */
export async function attributeChanges(
  wanted: WantedAttributes,
  read: () => Promise<Attribute[]>,
  write: (Attributes: Attribute[]) => Promise<unknown>,
): Promise<Change[]> {
  const given = Object.entries(wanted).flatMap(([Key, value]) =>
    value === undefined ? [] : { Key, Value: `${value}` },
  )
  const found = new Map(given.length > 0 ? (await read()).map(({ Key, Value }) => [Key, Value]) : [])
  const differing = given.filter(({ Key, Value }) => found.get(Key) !== Value)
  const what = differing.map(({ Key, Value }) => `${Key}: ${found.get(Key) || 'none'} -> ${Value}`).join(', ')
  return what ? [{ what, apply: () => write(differing) }] : []
}

export const attributeFields = (attributes: readonly Attribute[]): Fields =>
  Object.fromEntries(attributes.map(({ Key = '', Value = '' }) => [Key.replaceAll('.', '_'), Value]))
