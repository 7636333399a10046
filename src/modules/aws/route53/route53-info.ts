import { isPlaceholder } from '../../../aws/placeholders.ts'
import { bareId, canonicalName, escapedName } from '../../../aws/route53/names.ts'
import { type Route53, route53Service } from '../../../aws/route53/service.ts'
import type { Fields } from '../../../core/value.ts'
import { type Arguments, integer, listOf, oneOf, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { awsModule } from '../aws-module.ts'
import { requireOneOf } from '../identity.ts'
import { snakeCase } from '../results.ts'
import { route53Of } from './zones.ts'

const OTHER_QUERIES = ['health_check', 'checker_ip_range', 'reusable_delegation_set']
const NO_HEALTH_CHECKS = 'muster does not manage health checks.'

const params = {
  query: oneOf('hosted_zone', 'record_sets', 'change').required(),
  hosted_zone_method: oneOf('list', 'list_by_name', 'details', 'count', 'tags').default('list'),
  hosted_zone_id: text(),
  change_id: text(),
  resource_id: listOf(text()).aliases('resource_ids'),
  dns_name: text(),
  delegation_set_id: text(),
  start_record_name: text(),
  type: oneOf('A', 'AAAA', 'CAA', 'CNAME', 'DS', 'MX', 'NAPTR', 'NS', 'PTR', 'SOA', 'SPF', 'SRV', 'TXT'),
  max_items: integer(),
  next_marker: text(),
  health_check_id: refused(NO_HEALTH_CHECKS),
  health_check_method: refused(NO_HEALTH_CHECKS, 'list'),
}
type Args = Arguments<typeof params>

export const route53Info = awsModule({
  name: 'route53_info',
  aliases: ['route53_facts'],
  summary: 'List hosted zones or their records, or read the state of a change.',
  service: route53Service,
  manages: [],
  isBeyond: (written) => OTHER_QUERIES.includes(String(written.get('query'))),
  notes: ['There are no queries for health checks, their checkers or delegation sets.'],
  params,
  prepare(args) {
    const method = args.query === 'hosted_zone' ? args.hosted_zone_method : args.query
    if (method === 'details' || method === 'record_sets') requireOneOf(args, 'say which zone', 'hosted_zone_id')
    if (method === 'tags') requireOneOf(args, 'say which zones', 'resource_id')
    if (method === 'change') requireOneOf(args, 'say which change', 'change_id')
    if (method === 'record_sets' && args.type) requireOneOf(args, 'use type', 'start_record_name')
    if ((args.max_items ?? 1) < 1) throw new ParameterError('max_items', 'max_items must be 1 or more')
    return method
  },
  async run(aws, args, method) {
    if (isPlaceholder(args.hosted_zone_id)) {
      aws.task.warn('this task asks about something that does not exist yet, so its result cannot be known in advance')
      return { changed: false, ResourceRecordSets: [], resource_record_sets: [] }
    }
    const { $metadata: _, ...reply } = (await QUERIES[method](route53Of(aws), args)) as { $metadata?: unknown }
    // Playbooks read either spelling.
    return { changed: false, ...snakeCase(reply), ...(JSON.parse(JSON.stringify(reply)) as Fields) }
  },
})

const QUERIES = {
  async list(route53: Route53, { next_marker: Marker, delegation_set_id: DelegationSetId, max_items }: Args) {
    const zones = await route53.list('ListHostedZones', { Marker, DelegationSetId }, (page) => page.HostedZones)
    return { HostedZones: zones.slice(0, max_items), list: zones.slice(0, max_items) }
  },
  list_by_name: (route53: Route53, { dns_name: DNSName, hosted_zone_id: HostedZoneId, max_items: MaxItems }: Args) =>
    route53.call('ListHostedZonesByName', { DNSName, HostedZoneId, MaxItems }),
  details: (route53: Route53, { hosted_zone_id }: Args) =>
    route53.call('GetHostedZone', { Id: bareId(hosted_zone_id) }),
  count: (route53: Route53) => route53.call('GetHostedZoneCount', {}),
  tags: (route53: Route53, { resource_id = [] }: Args) =>
    route53.call('ListTagsForResources', { ResourceType: 'hostedzone', ResourceIds: resource_id.map(bareId) }),
  change: (route53: Route53, { change_id }: Args) => route53.call('GetChange', { Id: bareId(change_id) }),
  async record_sets(route53: Route53, { hosted_zone_id, start_record_name: start, type, max_items }: Args) {
    const from = { StartRecordName: start && escapedName(canonicalName(start)), StartRecordType: type }
    const input = { HostedZoneId: bareId(hosted_zone_id), ...from }
    const sets = await route53.list('ListResourceRecordSets', input, (page) => page.ResourceRecordSets)
    return { ResourceRecordSets: sets.slice(0, max_items), list: sets.slice(0, max_items) }
  },
}
