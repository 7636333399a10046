// What application and network load balancers have in common.

import type { SubnetMapping, Tag } from '@aws-sdk/client-elastic-load-balancing-v2'
import { subnets } from '../../../aws/ec2/subnet.ts'
import type { LoadBalancer } from '../../../aws/elb/load-balancer.ts'
import { listenersOf, loadBalancers, subnetsOf } from '../../../aws/elb/load-balancer.ts'
import type { Elb } from '../../../aws/elb/service.ts'
import { isPlaceholder, placeholderId } from '../../../aws/placeholders.ts'
import { waitFor } from '../../../aws/runtime/wait.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Fields } from '../../../core/value.ts'
import type { Arguments } from '../../sdk/params.ts'
import { boolean, integer, listOf, oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import type { Aws } from '../aws-module.ts'
import type { Adjustment } from '../converge.ts'
import { converge } from '../converge.ts'
import { groupIds } from '../ec2/instances/lookups.ts'
import { changeIf, remove } from '../lifecycle.ts'
import { requireNamed } from '../named.ts'
import { resourceFields, snakeCase } from '../results.ts'
import { tagParams } from '../shared-params.ts'
import type { WantedAttributes } from './attributes.ts'
import { attributeChanges, attributeFields, attributesOfBalancer } from './attributes.ts'
import type { WrittenListener } from './listener-params.ts'
import type { WantedListener } from './listeners.ts'
import { describeListener, listenerAdjustments, resolveListeners, rulesOf } from './listeners.ts'
import { balancerNamed, elbName, elbOf } from './named.ts'

export const balancerParams = {
  name: elbName(),
  state: oneOf('present', 'absent').default('present'),
  scheme: oneOf('internet-facing', 'internal').describe('`internet-facing` for a new one. It cannot change.'),
  subnets: listOf(text()),
  ip_address_type: oneOf('ipv4', 'dualstack'),
  deletion_protection: boolean(),
  purge_listeners: boolean().default(true),
  wait: boolean().default(false),
  wait_timeout: integer().default(600),
  ...tagParams,
}

export interface Balancing extends Arguments<typeof balancerParams> {
  readonly type: 'application' | 'network'
  readonly mappings: readonly SubnetMapping[]
  /** By name or id. */
  readonly groups?: readonly string[] | undefined
  readonly listeners: readonly WrittenListener[] | undefined
  readonly purgeRules: boolean
  readonly attributes: WantedAttributes
}

export async function balance(aws: Aws, args: Balancing): Promise<{ changed: boolean; fields?: Fields }> {
  const { name, type } = args
  const found = await balancerNamed(aws, name)
  if (found && found.Type !== type) {
    throw new ParameterError('name', `the load balancer ${name} is of the type ${found.Type}`, 'Choose another name.')
  }
  if (args.state === 'absent') {
    if (found) await remove(aws, loadBalancers, found, name)
    return { changed: found !== undefined }
  }
  if (found && args.scheme && args.scheme !== found.Scheme) {
    const hint = 'Give it another name, which makes a new one.'
    throw new ParameterError('scheme', `the load balancer ${name} is ${found.Scheme}, and that cannot change`, hint)
  }
  // Everything is looked up first, so that a misspelt name leaves no load balancer behind.
  const place = await placeOf(aws, args, found)
  const listeners = await resolveListeners(aws, args.listeners ?? [])
  const purging = { listeners: args.purge_listeners, rules: args.purgeRules }
  const { changed, resource } = await converge(aws, loadBalancers, found, {
    name,
    tags: args.tags,
    purgeTags: args.purge_tags,
    creation: () => creation(aws, args, place, listeners),
    adjustments: async (balancer) => [
      ...(await settingAdjustments(aws, args, place, balancer)),
      ...(args.listeners || purging.listeners
        ? await listenerAdjustments(elbOf(aws), balancer, listeners, purging)
        : []),
    ],
  })
  const balancer = args.wait && !aws.task.check ? await untilActive(aws, resource, args.wait_timeout) : resource
  const shown = { attributes: true, listeners: true, rules: true }
  return { changed, fields: await balancerFields(elbOf(aws), { ...balancer, Tags: resource.Tags }, shown, 'user tags') }
}

async function placeOf(aws: Aws, { name, type, mappings, groups }: Balancing, found: LoadBalancer | undefined) {
  const within = await Promise.all(mappings.map(({ SubnetId = '' }) => requireNamed(aws, subnets, SubnetId)))
  const zones = within.map(({ AvailabilityZone: ZoneName, SubnetId }) => ({ ZoneName, SubnetId }))
  const crowded = zones.find(({ ZoneName }, index) => zones.findIndex((each) => each.ZoneName === ZoneName) < index)
  if (crowded)
    throw new ParameterError('subnets', `a load balancer takes one subnet a zone, and two are in ${crowded.ZoneName}`)
  if (type === 'application' && zones.length < 2) {
    throw new ParameterError('subnets', 'an application load balancer needs subnets in two zones or more')
  }
  const VpcId = within[0]?.VpcId
  if (found && found.VpcId !== VpcId) {
    const hint = 'Give it another name, which makes a new one.'
    throw new ParameterError(
      'subnets',
      `the load balancer ${name} is in ${found.VpcId}, and cannot move to ${VpcId}`,
      hint,
    )
  }
  return { VpcId, zones, groups: groups && (await groupIds(aws, groups.length > 0 ? groups : ['default'], VpcId)) }
}

type Place = Awaited<ReturnType<typeof placeOf>>

const subnetInput = ({ mappings }: Balancing) =>
  mappings.some(({ SubnetId: _, ...more }) => Object.values(more).some(Boolean))
    ? { SubnetMappings: [...mappings] }
    : { Subnets: mappings.flatMap(({ SubnetId }) => SubnetId ?? []) }

function creation(aws: Aws, args: Balancing, place: Place, listeners: readonly WantedListener[]) {
  const { name, scheme: Scheme = 'internet-facing', type: Type, ip_address_type: IpAddressType = 'ipv4' } = args
  const basics = { Scheme, Type, IpAddressType, SecurityGroups: place.groups }
  return {
    details: [
      `${Scheme}, in ${place.zones.map(({ ZoneName }) => ZoneName).join(', ')}`,
      ...listeners.map(({ settings }) => `listen on ${describeListener(settings)}`),
    ],
    conflicts: ['DuplicateLoadBalancerName'],
    find: () => balancerNamed(aws, name),
    async send(tags: Tag[]): Promise<LoadBalancer | undefined> {
      const input = { ...basics, ...subnetInput(args), Name: name, Tags: tags.length > 0 ? tags : undefined }
      return (await elbOf(aws).call('CreateLoadBalancer', input)).LoadBalancers?.[0]
    },
    planned: (LoadBalancerArn: string, Tags: Tag[]): LoadBalancer => ({
      ...{ ...basics, LoadBalancerArn, LoadBalancerName: name, Tags, CreatedTime: new Date() },
      ...{ VpcId: place.VpcId, AvailabilityZones: place.zones, State: { Code: 'active' } },
      DNSName: `${LoadBalancerArn}.invalid`,
      CanonicalHostedZoneId: placeholderId('zone'),
    }),
  }
}

const listed = (ids: readonly (string | undefined)[] | undefined) => ids && [...new Set(ids)].sort().join(', ')

async function settingAdjustments(
  aws: Aws,
  args: Balancing,
  place: Place,
  balancer: LoadBalancer,
): Promise<Adjustment[]> {
  const elb = elbOf(aws)
  const { LoadBalancerArn } = balancer
  const wantedSubnets = listed(args.mappings.map(({ SubnetId }) => SubnetId))
  const replacing = [
    ...changeIf('subnets', listed(subnetsOf(balancer)), wantedSubnets, () =>
      elb.call('SetSubnets', { LoadBalancerArn, ...subnetInput(args) }),
    ),
    ...changeIf('security groups', listed(balancer.SecurityGroups), listed(place.groups), () =>
      elb.call('SetSecurityGroups', { LoadBalancerArn, SecurityGroups: place.groups }),
    ),
  ]
  const attributes = { ...args.attributes, 'deletion_protection.enabled': args.deletion_protection }
  return [
    ...replacing.map((change) => ({ ...change, purges: true })),
    ...changeIf('ip_address_type', balancer.IpAddressType, args.ip_address_type, (IpAddressType) =>
      elb.call('SetIpAddressType', { LoadBalancerArn, IpAddressType }),
    ),
    ...(await attributeChanges(
      isPlaceholder(LoadBalancerArn) ? {} : attributes,
      () => attributesOfBalancer(elb, balancer),
      (Attributes) => elb.call('ModifyLoadBalancerAttributes', { LoadBalancerArn, Attributes }),
    )),
  ]
}

function untilActive({ session, task }: Aws, balancer: LoadBalancer, seconds: number): Promise<LoadBalancer> {
  const what = `the load balancer ${balancer.LoadBalancerName}`
  return waitFor(session, `${what} to be active`, seconds, async () => {
    const now = balancer.State?.Code === 'active' ? balancer : await loadBalancers.refresh(session, balancer)
    if (now?.State?.Code === 'failed') throw new MusterError(`${what} has failed: ${now.State.Reason}`)
    if (now && loadBalancers.status(now) === 'ready') return now
    return void task.waiting(`for ${what} to be active`)
  })
}

/** Each of these costs calls. */
interface Shown {
  readonly attributes: boolean
  readonly listeners: boolean
  readonly rules: boolean
}

export async function balancerFields(elb: Elb, balancer: LoadBalancer, shown: Shown, tags: 'user tags' | 'all tags') {
  const hasRules = shown.rules && balancer.Type === 'application'
  const listeners = (shown.listeners || shown.rules ? await listenersOf(elb, balancer) : undefined)?.map(async (each) =>
    snakeCase({ ...each, Rules: hasRules ? await rulesOf(elb, each) : undefined }),
  )
  return {
    ...resourceFields(balancer, tags),
    listeners: listeners && (await Promise.all(listeners)),
    ...attributeFields(shown.attributes ? await attributesOfBalancer(elb, balancer) : []),
  }
}
