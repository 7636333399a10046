import type * as Sdk from '@aws-sdk/client-elastic-load-balancing-v2'
import { addresses } from '../ec2/address.ts'
import { interfacesWith } from '../ec2/blockers.ts'
import { internetGateways } from '../ec2/internet-gateway.ts'
import { routeTables } from '../ec2/route-table.ts'
import { securityGroups } from '../ec2/security-group.ts'
import { subnets } from '../ec2/subnet.ts'
import { vpcs } from '../ec2/vpc.ts'
import { isPlaceholder } from '../placeholders.ts'
import type { ResourceKind } from '../resource-kind.ts'
import { uses } from '../resource-kind.ts'
import { unlessDenied } from '../runtime/errors.ts'
import { lookUntil } from '../runtime/wait.ts'
import type { Tagged } from '../tags.ts'
import type { Elb } from './service.ts'
import { elbService, idInArn, ifGone } from './service.ts'
import { elbTags, withElbTags } from './tags.ts'
import { targetGroups } from './target-group.ts'

export type LoadBalancer = Sdk.LoadBalancer & Tagged

const arnOf = ({ LoadBalancerArn = '' }: Sdk.LoadBalancer) => LoadBalancerArn

export const listBalancers = (elb: Elb, which: Sdk.DescribeLoadBalancersInput = {}): Promise<Sdk.LoadBalancer[]> =>
  elb.list('DescribeLoadBalancers', which, (page) => page.LoadBalancers)

/** With their tags. None, if one that is named is missing. */
export const findBalancers = async (elb: Elb, which?: Sdk.DescribeLoadBalancersInput): Promise<LoadBalancer[]> =>
  withElbTags(elb, (await listBalancers(elb, which).catch(ifGone)) ?? [], arnOf)

export const listenersOf = async (elb: Elb, { LoadBalancerArn }: Sdk.LoadBalancer): Promise<Sdk.Listener[]> =>
  isPlaceholder(LoadBalancerArn) ? [] : elb.list('DescribeListeners', { LoadBalancerArn }, (page) => page.Listeners)

export const subnetsOf = ({ AvailabilityZones = [] }: Sdk.LoadBalancer): string[] =>
  AvailabilityZones.flatMap(({ SubnetId }) => SubnetId ?? [])

const allocationsOf = ({ AvailabilityZones = [] }: Sdk.LoadBalancer) =>
  AvailabilityZones.flatMap(({ LoadBalancerAddresses = [] }) => LoadBalancerAddresses.map((each) => each.AllocationId))

const LAGS_FOR_INTERFACES = 60

export const loadBalancers: ResourceKind<LoadBalancer> = {
  id: 'elb:load-balancer',
  label: 'load balancer',
  topic: 'traffic',
  service: elbService,
  idPrefix: 'balancer',
  ownership: elbTags<LoadBalancer>(arnOf),
  idOf: (balancer) => idInArn(arnOf(balancer)),
  nameOf: ({ LoadBalancerName }) => LoadBalancerName,
  status: ({ State }) => (State?.Code === 'provisioning' ? 'pending' : 'ready'),
  listOwned: (session) => findBalancers(session.api(elbService)),
  listEveryones: (session) => findBalancers(session.api(elbService)),
  refresh: async (session, balancer) =>
    (await findBalancers(session.api(elbService), { LoadBalancerArns: [arnOf(balancer)] }))[0],

  dependsOn: () => [
    uses(targetGroups, (balancer) => [arnOf(balancer)]),
    uses(securityGroups, ({ SecurityGroups = [] }) => SecurityGroups),
    uses(addresses, allocationsOf),
    uses(subnets, subnetsOf),
    uses(routeTables, subnetsOf),
    uses(internetGateways, ({ Scheme, VpcId }) => (Scheme === 'internal' ? [] : [VpcId])),
    uses(vpcs, ({ VpcId }) => [VpcId]),
  ],
  knownAs: ({ DNSName }) => [DNSName?.toLowerCase()],

  async remove(session, balancer) {
    await session.api(elbService).call('DeleteLoadBalancer', { LoadBalancerArn: arnOf(balancer) })
    // Its interfaces outlive it for a while, and hold its groups, its subnets and the gateway.
    await lookUntil(session, LAGS_FOR_INTERFACES * session.lagMs, async () => {
      const description = `ELB ${loadBalancers.idOf(balancer)}`
      return !(await interfacesWith(session, { description }).catch(unlessDenied))?.names.length || undefined
    })
  },
}
