// The targets of a target group, and how they are.

import type { Instance } from '@aws-sdk/client-ec2'
import type { TargetDescription, TargetHealthDescription } from '@aws-sdk/client-elastic-load-balancing-v2'
import { unlessAborted } from '../../core/abort.ts'
import { addressesOf } from '../ec2/instance.ts'
import { isPlaceholder } from '../placeholders.ts'
import { ignoring } from '../runtime/errors.ts'
import type { AwsSession } from '../runtime/session.ts'
import type { Elb } from './service.ts'
import { elbService, ifGone } from './service.ts'
import type { TargetGroup } from './target-group.ts'
import { listTargetGroups } from './target-group.ts'

const underWay = () => new Map<string, Promise<TargetHealthDescription[]>>()

/** Hundreds of hosts may ask about one group, so those who ask at the same time share the answer. */
export function targetsIn(elb: Elb, { TargetGroupArn = '' }: TargetGroup): Promise<TargetHealthDescription[]> {
  if (isPlaceholder(TargetGroupArn)) return Promise.resolve([])
  const open = elb.single(underWay)
  const asking =
    open.get(TargetGroupArn) ??
    elb
      .single(forTheRun)
      .call('DescribeTargetHealth', { TargetGroupArn })
      .then(({ TargetHealthDescriptions = [] }) => TargetHealthDescriptions)
      .finally(() => open.delete(TargetGroupArn))
  open.set(TargetGroupArn, asking)
  return unlessAborted(asking, elb.signal)
}

const forTheRun = (session: AwsSession) => session.api(elbService)

/** A target without a port has its group's. */
export const isSameTarget = (group: TargetGroup, a: TargetDescription | undefined, b: TargetDescription | undefined) =>
  a?.Id === b?.Id && (a?.Port ?? group.Port) === (b?.Port ?? group.Port)

export const healthOf = async (elb: Elb, group: TargetGroup, target: TargetDescription) =>
  (await targetsIn(elb, group)).find(({ Target }) => isSameTarget(group, Target, target))

export const isDraining = (found: TargetHealthDescription | undefined): boolean =>
  found?.TargetHealth?.State?.endsWith('draining') ?? false

/** As in `unhealthy (Request timed out)`. */
export function describeHealth(found: TargetHealthDescription | undefined): string {
  const { State = 'not registered', Description } = found?.TargetHealth ?? {}
  return Description ? `${State} (${Description})` : State
}

export const register = (elb: Elb, { TargetGroupArn }: TargetGroup, Targets: TargetDescription[]) =>
  elb.call('RegisterTargets', { TargetGroupArn, Targets })

export const deregister = (elb: Elb, { TargetGroupArn }: TargetGroup, Targets: TargetDescription[]) =>
  elb.call('DeregisterTargets', { TargetGroupArn, Targets }).catch(ignoring('InvalidTarget', 'TargetGroupNotFound'))

/** An instance's place in a target group, by its id or by its address. */
export interface Registration {
  readonly instance: Instance
  readonly group: TargetGroup
  readonly target: TargetDescription
  readonly found: TargetHealthDescription
}

/** In all the target groups of their VPCs, whoever made those. */
export async function registrationsOf(elb: Elb, some: readonly Instance[]): Promise<Registration[]> {
  const groups = (await listTargetGroups(elb)).filter((group) => some.some(({ VpcId }) => VpcId === group.VpcId))
  const lists = groups.map(async (group) => {
    const isTarget = (instance: Instance, id = '') =>
      instance.InstanceId === id || (instance.VpcId === group.VpcId && addressesOf(instance).includes(id))
    return ((await targetsIn(elb, group).catch(ifGone)) ?? []).flatMap((found) => {
      const instance = some.find((each) => isTarget(each, found.Target?.Id))
      return instance && found.Target ? { instance, group, target: found.Target, found } : []
    })
  })
  return (await Promise.all(lists)).flat()
}

export const UNHEALTHY_HINT =
  'The service must listen on the private address, not only on loopback, and the security groups must let the load balancer in.'
