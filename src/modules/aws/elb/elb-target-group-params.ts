import type { Arguments } from '../../sdk/params.ts'
import { boolean, integer, listOf, oneOf, record, text } from '../../sdk/params.ts'
import { tagParams } from '../shared-params.ts'
import type { WantedAttributes } from './attributes.ts'
import { elbName } from './named.ts'

const PROTOCOLS = ['http', 'https', 'tcp', 'tls', 'udp', 'tcp_udp'] as const

const protocol = () =>
  oneOf(...PROTOCOLS)
    .oldChoices(Object.fromEntries(PROTOCOLS.map((each) => [each.toUpperCase(), each])))
    .map((each) => each.toUpperCase() as Uppercase<typeof each>)

export const targetGroupParams = {
  name: elbName(),
  state: oneOf('present', 'absent').required(),
  protocol: protocol(),
  protocol_version: oneOf('GRPC', 'HTTP1', 'HTTP2'),
  port: integer(),
  vpc_id: text(),
  target_type: oneOf('instance', 'ip', 'lambda', 'alb').describe('`instance` for a new group.'),
  targets: listOf(record({ Id: text().required(), Port: integer(), AvailabilityZone: text() })),
  modify_targets: boolean().default(true).describe('Register `targets`, and deregister all others.'),
  health_check_protocol: protocol(),
  health_check_port: text(),
  health_check_path: text(),
  health_check_interval: integer(),
  health_check_timeout: integer(),
  healthy_threshold_count: integer(),
  unhealthy_threshold_count: integer(),
  successful_response_codes: text(),
  deregistration_delay_timeout: integer(),
  deregistration_connection_termination: boolean(),
  load_balancing_algorithm_type: oneOf('round_robin', 'least_outstanding_requests'),
  preserve_client_ip_enabled: boolean(),
  proxy_protocol_v2_enabled: boolean(),
  stickiness_enabled: boolean(),
  stickiness_type: text(),
  stickiness_lb_cookie_duration: integer(),
  stickiness_app_cookie_name: text(),
  stickiness_app_cookie_duration: integer(),
  wait: boolean().default(false).describe('Until new targets are healthy, and old ones have drained.'),
  wait_timeout: integer().default(200),
  ...tagParams,
}

export type TargetGroupArgs = Arguments<typeof targetGroupParams>

/** What only a new group can be given. */
export const fixedSettingsOf = (args: TargetGroupArgs) => ({
  Protocol: args.protocol,
  ProtocolVersion: args.protocol_version,
  Port: args.port,
  VpcId: args.vpc_id,
  TargetType: args.target_type,
})

export function healthCheckOf({ successful_response_codes: codes, ...args }: TargetGroupArgs) {
  return {
    HealthCheckProtocol: args.health_check_protocol,
    HealthCheckPort: args.health_check_port,
    HealthCheckPath: args.health_check_path,
    HealthCheckIntervalSeconds: args.health_check_interval,
    HealthCheckTimeoutSeconds: args.health_check_timeout,
    HealthyThresholdCount: args.healthy_threshold_count,
    UnhealthyThresholdCount: args.unhealthy_threshold_count,
    Matcher:
      codes === undefined ? undefined : args.protocol_version === 'GRPC' ? { GrpcCode: codes } : { HttpCode: codes },
  }
}

export function attributesOf(args: TargetGroupArgs): WantedAttributes {
  // AWS refuses these two for an application load balancer's group, even as false.
  const ofNetwork = (value: boolean | undefined) => (args.protocol?.startsWith('HTTP') ? value || undefined : value)
  return {
    'deregistration_delay.timeout_seconds': args.deregistration_delay_timeout,
    'deregistration_delay.connection_termination.enabled': ofNetwork(args.deregistration_connection_termination),
    'proxy_protocol_v2.enabled': ofNetwork(args.proxy_protocol_v2_enabled),
    'load_balancing.algorithm.type': args.load_balancing_algorithm_type,
    'preserve_client_ip.enabled': args.preserve_client_ip_enabled,
    'stickiness.enabled': args.stickiness_enabled,
    'stickiness.type': args.stickiness_type,
    'stickiness.lb_cookie.duration_seconds': args.stickiness_lb_cookie_duration,
    'stickiness.app_cookie.cookie_name': args.stickiness_app_cookie_name,
    'stickiness.app_cookie.duration_seconds': args.stickiness_app_cookie_duration,
  }
}
