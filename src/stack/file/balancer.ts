// The part of a stack file's expansion that makes its load balancer. Hosts get traffic only after the plays.

import { shortHash } from '../../core/short-hash.ts'
import type { RawDict } from '../../core/value.ts'
import { Template } from '../../core/value.ts'
import { valuePosition } from '../../yaml/positions.ts'
import { IN_ONE_ZONE } from './contradictions.ts'
import { balancerFirewall } from './firewall.ts'
import type { Network } from './network.ts'
import { check, isGiven, ownPlay, regionDefaults } from './parts.ts'
import type { Group, LoadBalancer, StackFile } from './read.ts'
import { expressionIn, from, jinja, type Written } from './write.ts'

/** Names have 32 characters, and are unique in a region. Neither a load balancer nor a target group can change its VPC. */
function nameFor(words: readonly string[], { network }: StackFile): string {
  const plain = words
    .join('-')
    .replace(/[^a-z\d]+/gi, '-')
    .replace(/^(internal-|-)+/i, '')
    .slice(0, 25)
    .replace(/-$/, '')
  return `${plain || 'stack'}-${shortHash(JSON.stringify([words, network?.cidr]), 6)}`
}

/** As long as the load balancer itself waits for an answer. */
const DRAIN_SECONDS = 60
const HEALTH_SECONDS = 300
const TLS_POLICY = 'ELBSecurityPolicy-TLS13-1-2-2021-06'

export function balancerParts(stackFile: StackFile, balancer: LoadBalancer, network: Network, stack: string) {
  const { group, port, settings } = balancer
  const at = (key?: string) => (key && valuePosition(settings, key)) || stackFile.positionOf('load_balancer')
  const given = (key: string) => settings.get(key) ?? undefined
  const [dns, certificate, ownSubnets] = ['dns', 'certificate', 'subnets'].map(given)
  const served = stackFile.groups.filter(({ name }) => name === group)
  const health = served[0]?.health
  const groupName = nameFor([stack, group, `${port}`], stackFile)
  const vars = { stack_dns: dns, stack_certificate: certificate }
  /** A template may give no certificate, as for a stack that is only a trial. */
  const ifSecure = (secure: Written, plain: Written) =>
    certificate instanceof Template
      ? {
          value: jinja(`stack_secure if ${isGiven('stack_certificate')} else stack_plain`),
          vars: { stack_secure: secure, stack_plain: plain },
        }
      : { value: certificate ? secure : plain, vars: undefined }

  const subnets = ownSubnets ?? network.balancerSubnets
  const checks = [
    ...(ownSubnets
      ? [
          from(at('subnets'), {
            name: "Find the load balancer's subnets",
            ec2_vpc_subnet_info: { subnet_ids: ownSubnets },
            register: 'stack_front',
          }),
        ]
      : []),
    ...(stackFile.network
      ? []
      : [
          check(
            at(),
            "Check the load balancer's zones",
            `${ownSubnets ? "stack_front.subnets | map(attribute='availability_zone') | unique" : expressionIn(network.balancerSubnets)} | length > 1`,
            IN_ONE_ZONE,
          ),
        ]),
    ...(dns
      ? [
          from(at('dns'), {
            name: 'Find the hosted zone',
            route53_name_info: { name: dns },
            when: dns instanceof Template ? isGiven('stack_dns') : undefined,
            register: 'stack_name',
          }),
        ]
      : []),
  ]

  const open = ifSecure([80, 443], [80])
  const firewall = from(at(), {
    name: 'Open the ports of the load balancer',
    ec2_security_group: {
      ...{ name: balancerFirewall(stack), description: 'The public ports of the load balancer', vpc_id: network.vpcId },
      rules: [{ proto: 'tcp', ports: open.value, cidr_ip: '0.0.0.0/0' }],
    },
    vars: open.vars,
  })
  const basics = { name: nameFor([stack], stackFile), subnets, security_groups: [balancerFirewall(stack)] }
  const tasks = [
    firewall,
    from(at('to'), {
      name: `Make the target group of ${group}`,
      elb_target_group: {
        ...{ name: groupName, state: 'present', protocol: 'http', port, vpc_id: network.vpcId, modify_targets: false },
        ...healthCheckOf(health),
        deregistration_delay_timeout: DRAIN_SECONDS,
      },
    }),
    from(at(), {
      name: 'Make the load balancer',
      elb_application_lb: { ...basics, purge_listeners: false, http_drop_invalid_header_fields: true },
      register: 'stack_balancer',
    }),
  ]

  const forward = [{ Type: 'forward', TargetGroupName: groupName }]
  const redirect = [{ Type: 'redirect', RedirectConfig: { Protocol: 'HTTPS', Port: 443, StatusCode: 'HTTP_301' } }]
  const secure = {
    Protocol: 'HTTPS',
    Port: 443,
    SslPolicy: TLS_POLICY,
    Certificates: [{ CertificateArn: certificate }],
    DefaultActions: forward,
  }
  const listeners = ifSecure(
    [secure, { Protocol: 'HTTP', Port: 80, DefaultActions: redirect }],
    [{ Protocol: 'HTTP', Port: 80, DefaultActions: forward }],
  )
  const record = {
    ...{
      state: 'present',
      hosted_zone_id: jinja('stack_name.hosted_zone_id'),
      record: dns,
      type: 'A',
      overwrite: true,
    },
    ...{
      alias: true,
      value: jinja('stack_balancer.dns_name'),
      alias_hosted_zone_id: jinja('stack_balancer.canonical_hosted_zone_id'),
    },
  }
  const play = (name: string, hosts: 'localhost' | readonly Group[], tasks: Written[]) => ({
    ...ownPlay(name, hosts),
    module_defaults: regionDefaults(stackFile),
    tasks,
  })
  const target = { target_group_name: groupName, target_id: jinja('instance_id'), state: 'present' }
  const healthy = { ...target, target_status: 'healthy', target_status_timeout: HEALTH_SECONDS }
  const plays = [
    play(`Put ${group} behind the load balancer`, served, [from(at('to'), { name: 'Register', elb_target: target })]),
    {
      ...play('Open the load balancer', 'localhost', [
        from(at('certificate'), {
          name: 'Listen',
          elb_application_lb: { ...basics, listeners: listeners.value, wait: true },
          vars: listeners.vars,
        }),
        ...(dns
          ? [
              from(at('dns'), {
                name: 'Name it',
                route53: record,
                when: isGiven('stack_name.hosted_zone_id'),
              }),
            ]
          : []),
      ]),
      vars,
    },
    ...(health
      ? [
          play(`Wait until ${group} takes traffic`, served, [
            from(at('to'), { name: 'Check the health from outside', elb_target: healthy }),
          ]),
        ]
      : []),
  ]

  const hostVariable = {
    dns_name: jinja('stack_balancer.dns_name'),
    arn: jinja('stack_balancer.load_balancer_arn'),
  }
  return { vars, checks, tasks, plays, hostVariable }
}

export type BalancerParts = ReturnType<typeof balancerParts>

/** It can only ask over HTTP. Without a path to ask for, any answer but a server's error will do. */
function healthCheckOf(health: RawDict | undefined) {
  const path = health?.get('path') ?? undefined
  return {
    health_check_protocol: 'http',
    health_check_port: path ? health?.get('port') : 'traffic-port',
    health_check_path: path ?? '/',
    successful_response_codes: path ? '200-399' : '200-499',
    ...{ health_check_interval: 10, health_check_timeout: 5, healthy_threshold_count: 2, unhealthy_threshold_count: 3 },
  }
}
