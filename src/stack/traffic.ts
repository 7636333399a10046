// Taking instances out of their load balancers before they stop, and putting others in.

import type { Instance } from '@aws-sdk/client-ec2'
import { instanceName } from '../aws/ec2/instance.ts'
import { listenersOf, loadBalancers } from '../aws/elb/load-balancer.ts'
import { elbService, ifGone } from '../aws/elb/service.ts'
import { targetGroups } from '../aws/elb/target-group.ts'
import type { Registration } from '../aws/elb/targets.ts'
import {
  deregister,
  describeHealth,
  isDraining,
  isSameTarget,
  register,
  registrationsOf,
  targetsIn,
} from '../aws/elb/targets.ts'
import { aliasOf, dnsRecords } from '../aws/route53/record.ts'
import { unlessDenied } from '../aws/runtime/errors.ts'
import type { AwsSession } from '../aws/runtime/session.ts'
import { lookUntil } from '../aws/runtime/wait.ts'
import { allSettled } from '../core/all-settled.ts'
import type { Emit } from '../core/events.ts'
import { firstFew, groupBy } from '../core/lists.ts'
import type { CommandContext } from './context.ts'
import type { ListedRegion } from './find-stack.ts'
import { ofKind } from './owned.ts'
import type { StackRegion } from './regions.ts'

type Region = Pick<StackRegion, 'session' | 'usedKinds'>

/** A stack that has never used a target group asks nothing, and so needs no permission for it. */
export async function registrationsIn({ session, usedKinds }: Region, some: readonly Instance[]) {
  return usedKinds.has(targetGroups.id) && some.length > 0 ? registrationsOf(session.api(elbService), some) : []
}

const namesIn = (registrations: readonly Registration[]) =>
  firstFew([...new Set(registrations.map(({ instance }) => instanceName(instance)))], 5)

const byGroup = (registrations: readonly Registration[]) => [...groupBy(registrations, ({ group }) => group)]

/** Deregisters them, and waits until the requests that they have in hand are answered. */
export async function drain(session: AwsSession, registrations: readonly Registration[], emit: Emit): Promise<void> {
  const elb = session.api(elbService)
  const drains = byGroup(registrations).map(async ([group, leaving]) => {
    const serving = leaving.flatMap(({ target, found }) => (isDraining(found) ? [] : target))
    if (serving.length > 0) await deregister(elb, group, serving)
    const { TargetGroupArn, TargetGroupName } = group
    const { Attributes } = (await elb.call('DescribeTargetGroupAttributes', { TargetGroupArn }).catch(ifGone)) ?? {}
    const seconds = Number(Attributes?.find(({ Key }) => Key === 'deregistration_delay.timeout_seconds')?.Value ?? 0)
    emit({ type: 'notice', message: `Draining ${namesIn(leaving)} from ${TargetGroupName}, for up to ${seconds} s.` })
    await lookUntil(session, seconds * 1000 + 12 * session.lagMs, async () => {
      const listed = (await targetsIn(elb, group).catch(ifGone)) ?? []
      const busy = listed.filter(({ TargetHealth }) => TargetHealth?.State !== 'unused')
      return !busy.some(({ Target }) => leaving.some(({ target }) => isSameTarget(group, Target, target))) || undefined
    })
  })
  await allSettled(drains)
}

/** Undoes `drain`, as far as it can. Where it cannot, the file's own tasks do so on the next `up`. */
export async function restore(session: AwsSession, registrations: readonly Registration[]): Promise<void> {
  const served = byGroup(registrations.filter(({ found }) => !isDraining(found)))
  await Promise.allSettled(
    served.map(([group, some]) =>
      register(
        session.api(elbService),
        group,
        some.map(({ target }) => target),
      ),
    ),
  )
}

/** The same place in the same group, for another instance. */
export function passedOn({ group, target, found }: Registration, instance: Instance): Registration {
  const Id = group.TargetType === 'ip' ? instance.PrivateIpAddress : instance.InstanceId
  return { group, found, instance, target: { Id, Port: target.Port } }
}

const LAGS_TO_BECOME_HEALTHY = 60

/** Registers those that are not, and waits. Gives the reason if one is not healthy in time. */
export async function putInService(session: AwsSession, wanted: readonly Registration[], emit: Emit) {
  const elb = session.api(elbService)
  const waits = byGroup(wanted).map(async ([group, joining]) => {
    const healthIn = (listed: Awaited<ReturnType<typeof targetsIn>>, { target }: Registration) =>
      listed.find(({ Target }) => isSameTarget(group, Target, target))
    const before = await targetsIn(elb, group)
    const missing = joining.filter((each) => !healthIn(before, each) || isDraining(healthIn(before, each)))
    if (missing.length > 0)
      await register(
        elb,
        group,
        missing.map(({ target }) => target),
      )
    // Nothing checks the targets of a group that no load balancer uses.
    if (!group.LoadBalancerArns?.length) return undefined
    const where = `in the target group ${group.TargetGroupName}`
    emit({ type: 'notice', message: `Waiting until ${namesIn(joining)} can take traffic ${where}.` })
    let trouble: string | undefined
    await lookUntil(session, LAGS_TO_BECOME_HEALTHY * session.lagMs, async () => {
      const listed = await targetsIn(elb, group)
      const unwell = joining.find(
        (each) => !/^(healthy|unavailable)$/.test(healthIn(listed, each)?.TargetHealth?.State ?? ''),
      )
      trouble =
        unwell &&
        `${instanceName(unwell.instance)} (${unwell.target.Id}) is ${describeHealth(healthIn(listed, unwell))} ${where}`
      return !unwell || undefined
    })
    return trouble
  })
  return (await allSettled(waits)).find(Boolean)
}

/** Where the stack's application load balancers answer: at the stack's own DNS names, or else at AWS's. */
export async function urlsOf(sites: readonly ListedRegion[], { sandbox }: CommandContext): Promise<string[]> {
  const lists = sites.flatMap(({ session, owned }) =>
    ofKind(loadBalancers, owned).map(async ({ resource: balancer }) => {
      const host = balancer.DNSName?.toLowerCase()
      const records = ofKind(dnsRecords, owned).filter(({ resource }) => aliasOf(resource) === host)
      const names = records.length > 0 ? records.map(({ resource }) => resource.name.slice(0, -1)) : [host]
      const listeners = (await listenersOf(session.api(elbService), balancer).catch(ifGone).catch(unlessDenied)) ?? []
      const { Protocol, Port } =
        ['HTTPS', 'HTTP'].flatMap((each) => listeners.filter(({ Protocol }) => Protocol === each))[0] ?? {}
      const local = host && Port && (await sandbox?.localUrl(host, Port))
      if (local) return [local]
      const port = Port === (Protocol === 'HTTPS' ? 443 : 80) ? '' : `:${Port}`
      return Protocol ? names.map((name) => `${Protocol.toLowerCase()}://${name}${port}/`) : []
    }),
  )
  return [...new Set((await Promise.all(lists)).flat())]
}
