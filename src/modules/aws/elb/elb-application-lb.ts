import { loadBalancers } from '../../../aws/elb/load-balancer.ts'
import { elbService } from '../../../aws/elb/service.ts'
import { boolean, integer, listOf, oneOf, text } from '../../sdk/params.ts'
import { awsModule } from '../aws-module.ts'
import { requireOneOf } from '../identity.ts'
import { balance, balancerParams } from './balancer.ts'
import { applicationListeners, checkListeners } from './listener-params.ts'

export const elbApplicationLb = awsModule({
  name: 'elb_application_lb',
  summary: 'Create, change or remove an application load balancer, with its listeners and rules.',
  service: elbService,
  manages: [loadBalancers],
  notes: [
    "A listener has the keys of AWS's API, and an action may give `TargetGroupName`. Rules are told apart by their `Priority`.",
    'Under `up`, a load balancer that existed before the stack may gain listeners and rules, but keeps those that it has.',
  ],
  params: {
    ...balancerParams,
    security_groups: listOf(text()).describe("By name or id. An empty list means the VPC's default group."),
    listeners: applicationListeners(),
    purge_rules: boolean().default(true),
    idle_timeout: integer(),
    http2: boolean(),
    http_desync_mitigation_mode: oneOf('monitor', 'defensive', 'strictest'),
    http_drop_invalid_header_fields: boolean(),
    http_x_amzn_tls_version_and_cipher_suite: boolean(),
    http_xff_client_port: boolean(),
    waf_fail_open: boolean(),
    access_logs_enabled: boolean(),
    access_logs_s3_bucket: text(),
    access_logs_s3_prefix: text(),
  },
  prepare(args) {
    if (args.state === 'absent') return
    requireOneOf(args, 'say where the load balancer goes', 'subnets')
    requireOneOf(args, 'say who may reach the load balancer', 'security_groups')
    if (args.access_logs_enabled) requireOneOf(args, 'keep access logs', 'access_logs_s3_bucket')
    checkListeners(args.listeners)
  },

  async run(aws, args) {
    const { changed, fields } = await balance(aws, {
      ...args,
      type: 'application',
      mappings: args.subnets?.map((SubnetId) => ({ SubnetId })) ?? [],
      groups: args.security_groups,
      purgeRules: args.purge_rules,
      attributes: {
        'access_logs.s3.enabled': args.access_logs_enabled,
        'access_logs.s3.bucket': args.access_logs_s3_bucket,
        'access_logs.s3.prefix': args.access_logs_s3_prefix,
        'idle_timeout.timeout_seconds': args.idle_timeout,
        'routing.http2.enabled': args.http2,
        'routing.http.desync_mitigation_mode': args.http_desync_mitigation_mode,
        'routing.http.drop_invalid_header_fields.enabled': args.http_drop_invalid_header_fields,
        'routing.http.x_amzn_tls_version_and_cipher_suite.enabled': args.http_x_amzn_tls_version_and_cipher_suite,
        'routing.http.xff_client_port.enabled': args.http_xff_client_port,
        'waf.fail_open.enabled': args.waf_fail_open,
      },
    })
    return { changed, ...fields }
  },
})
