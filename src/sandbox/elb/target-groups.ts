import { ApiError } from '../api/api-error.ts'
import type { Region } from '../ec2/region.ts'
import type { Handlers } from './handlers.ts'
import {
  attributesOf,
  balancerAt,
  balancersUsing,
  checkName,
  groupAt,
  invalid,
  mergedTags,
  newArn,
  page,
  setAttributes,
  visible,
} from './lookups.ts'
import type { TargetGroup } from './records.ts'

const COMMON = { 'deregistration_delay.timeout_seconds': '300', 'stickiness.enabled': 'false' }

const OF_HTTP = {
  ...COMMON,
  'load_balancing.algorithm.type': 'round_robin',
  'stickiness.type': 'lb_cookie',
  'stickiness.lb_cookie.duration_seconds': '86400',
  'stickiness.app_cookie.cookie_name': '',
  'stickiness.app_cookie.duration_seconds': '86400',
}

const OF_OTHERS = {
  ...COMMON,
  'stickiness.type': 'source_ip',
  'deregistration_delay.connection_termination.enabled': 'false',
  'preserve_client_ip.enabled': 'true',
  'proxy_protocol_v2.enabled': 'false',
}

function checkTimes({
  HealthCheckIntervalSeconds: interval = 30,
  HealthCheckTimeoutSeconds: timeout = 5,
}: TargetGroup): void {
  if (timeout > interval)
    throw invalid(`The health check's timeout '${timeout}' must not exceed its interval '${interval}'`)
}

const viewOf = (region: Region, group: TargetGroup) => ({
  ...group,
  LoadBalancerArns: balancersUsing(region, group).map(({ arn }) => arn),
})

export const targetGroupActions = {
  CreateTargetGroup(region, { Name, Tags, ...request }) {
    checkName(Name)
    const { TargetType = 'instance', Protocol, Port, VpcId } = request
    if (TargetType !== 'lambda' && !(Protocol && Port)) throw invalid('A protocol and a port are needed')
    if (TargetType !== 'lambda' && !region.vpcs.visible().some(({ id }) => id === VpcId)) {
      throw invalid(`The VPC ID '${VpcId}' is not found`)
    }
    const twin = [...region.elb.groups.values()].find(({ TargetGroupName }) => TargetGroupName === Name)
    if (twin && twin.Port === Port && twin.Protocol === Protocol && twin.VpcId === VpcId)
      return { TargetGroups: [twin] }
    if (twin)
      throw new ApiError('DuplicateTargetGroupName', 'A target group with the same name exists, with other settings')
    const isHttp = /^HTTP/.test(Protocol ?? 'HTTP')
    const arn = newArn(region, `targetgroup/${Name}`)
    const group: TargetGroup = {
      ...{ arn, madeAt: region.world.clock.now(), tags: mergedTags([], Tags), targets: [] },
      attributes: new Map(Object.entries(isHttp ? OF_HTTP : OF_OTHERS)),
      ...{ TargetGroupArn: arn, TargetGroupName: Name, TargetType, IpAddressType: 'ipv4' },
      ...{ HealthCheckEnabled: true, HealthCheckProtocol: isHttp ? 'HTTP' : 'TCP', HealthCheckPort: 'traffic-port' },
      ...{
        HealthCheckIntervalSeconds: 30,
        HealthCheckTimeoutSeconds: 5,
        HealthyThresholdCount: 5,
        UnhealthyThresholdCount: 2,
      },
      ...(isHttp && { ProtocolVersion: 'HTTP1', HealthCheckPath: '/', Matcher: { HttpCode: '200' } }),
      ...request,
    }
    checkTimes(group)
    region.elb.groups.set(arn, group)
    return { TargetGroups: [group] }
  },

  DescribeTargetGroups(region, request) {
    const named = (request.TargetGroupArns ?? request.Names)?.map((key) => groupAt(region, key))
    const user = request.LoadBalancerArn && balancerAt(region, request.LoadBalancerArn)
    const all = (named ?? visible(region, region.elb.groups)).filter(
      (each) => !user || balancersUsing(region, each).includes(user),
    )
    const { items, NextMarker } = page(region, request, all)
    return { TargetGroups: items.map((group) => viewOf(region, group)), NextMarker }
  },

  ModifyTargetGroup(region, request) {
    const group = groupAt(region, request.TargetGroupArn)
    checkTimes({ ...group, ...request })
    return { TargetGroups: [viewOf(region, Object.assign(group, request))] }
  },

  DeleteTargetGroup(region, { TargetGroupArn = '' }) {
    const group = region.elb.groups.get(TargetGroupArn)
    if (group && balancersUsing(region, group).length > 0) {
      throw new ApiError(
        'ResourceInUse',
        `Target group '${TargetGroupArn}' is currently in use by a listener or a rule`,
      )
    }
    region.elb.groups.delete(TargetGroupArn)
  },

  DescribeTargetGroupAttributes: (region, { TargetGroupArn }) => attributesOf(groupAt(region, TargetGroupArn)),
  ModifyTargetGroupAttributes: (region, { TargetGroupArn, Attributes }) =>
    setAttributes(groupAt(region, TargetGroupArn), Attributes),
} satisfies Handlers
