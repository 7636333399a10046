// A `route53` task's record set: its parameters, how it compares, and how it is reported.
import type { ResourceRecordSet, ResourceRecordSetRegion } from '@aws-sdk/client-route-53'
import { canonicalName } from '../../../aws/route53/names.ts'
import type { Fields } from '../../../core/value.ts'
import { type Arguments, boolean, integer, listOf, oneOf, record, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { accessParams } from '../aws-module.ts'
import { requireOneOf } from '../identity.ts'

export const recordParams = {
  record: text().required(),
  type: oneOf('A', 'AAAA', 'CAA', 'CNAME', 'MX', 'NS', 'PTR', 'SOA', 'SPF', 'SRV', 'SSHFP', 'TXT').required(),
  value: listOf(text()),
  ttl: integer().describe('3600 by default. An alias has none.'),
  alias: boolean().default(false),
  alias_hosted_zone_id: text(),
  alias_evaluate_target_health: boolean().default(false),
  identifier: text().describe('For a weighted, latency, failover or geographic record.'),
  weight: integer(),
  region: accessParams.region,
  failover: oneOf('PRIMARY', 'SECONDARY'),
  geo_location: record({ continent_code: text(), country_code: text(), subdivision_code: text() }),
  health_check: text(),
}
type Args = Arguments<typeof recordParams>

const routings = ({ weight, failover, geo_location }: Args) =>
  [weight, failover, geo_location].filter((each) => each !== undefined)

/** Otherwise `region` is the task's own, as `module_defaults` gives it to every AWS task. */
export const routesByLatency = (args: Args): boolean => args.identifier !== undefined && routings(args).length === 0

export function checkRecord(args: Args): void {
  requireOneOf(args, 'say what the record holds', 'value')
  const { alias, value = [] } = args
  if (value.length === 0 || value.some((each) => each.trim() === ''))
    throw new ParameterError('value', 'value is empty')
  if (alias) requireOneOf(args, 'make an alias', 'alias_hosted_zone_id')
  if (alias && value.length > 1) throw new ParameterError('value', 'an alias has one value')
  if (alias && args.ttl !== undefined) throw new ParameterError('ttl', 'an alias has no ttl')
  if (routings(args).length > 1) throw new ParameterError('weight', 'give one of weight, failover and geo_location')
  if (routings(args).length > 0) requireOneOf(args, 'route among several records', 'identifier')
  if (routesByLatency(args)) requireOneOf(args, 'use identifier', 'weight', 'region', 'failover', 'geo_location')
}

export function recordSetOf(args: Args): ResourceRecordSet {
  const { value = [], geo_location: place } = args
  const target = {
    HostedZoneId: args.alias_hosted_zone_id,
    DNSName: value[0],
    EvaluateTargetHealth: args.alias_evaluate_target_health,
  }
  return {
    Name: canonicalName(args.record),
    Type: args.type,
    SetIdentifier: args.identifier,
    Weight: args.weight,
    Region: routesByLatency(args) ? (args.region as ResourceRecordSetRegion) : undefined,
    Failover: args.failover,
    GeoLocation: place && {
      ContinentCode: place.continent_code,
      CountryCode: place.country_code,
      SubdivisionCode: place.subdivision_code,
    },
    HealthCheckId: args.health_check,
    ...(args.alias
      ? { AliasTarget: target }
      : { TTL: args.ttl ?? 3600, ResourceRecords: value.map((each) => ({ Value: each.trim() })) }),
  }
}

export const valuesOf = ({ AliasTarget, ResourceRecords = [] }: ResourceRecordSet): string[] =>
  AliasTarget ? [canonicalName(AliasTarget.DNSName ?? '')] : ResourceRecords.map(({ Value = '' }) => Value).sort()

function settingsOf(set: ResourceRecordSet) {
  const { AliasTarget: alias, GeoLocation: place } = set
  return {
    value: valuesOf(set).join(', '),
    ttl: alias ? undefined : set.TTL,
    alias_hosted_zone_id: alias?.HostedZoneId,
    alias_evaluate_target_health: alias?.EvaluateTargetHealth,
    weight: set.Weight,
    region: set.Region,
    failover: set.Failover,
    geo_location: place && [place.ContinentCode, place.CountryCode, place.SubdivisionCode].filter(Boolean).join('/'),
    health_check: set.HealthCheckId,
  }
}

/** As in `ttl: 60 -> 300`. */
export function differences(found: ResourceRecordSet, wanted: ResourceRecordSet): string[] {
  const before: Record<string, unknown> = settingsOf(found)
  return Object.entries(settingsOf(wanted)).flatMap(([name, value]) =>
    before[name] === value ? [] : `${name}: ${before[name] ?? 'none'} -> ${value ?? 'none'}`,
  )
}

/** With the keys that Ansible has had since it used boto. */
export function recordFields(set: ResourceRecordSet, zone: string, hosted_zone_id: string): Fields {
  const { AliasTarget: alias } = set
  const values = alias ? [alias.DNSName] : valuesOf(set)
  return {
    ...(JSON.parse(JSON.stringify(set)) as Fields),
    ...{
      zone,
      hosted_zone_id,
      type: set.Type,
      record: set.Name,
      ttl: set.TTL === undefined ? 'None' : String(set.TTL),
    },
    ...{ identifier: set.SetIdentifier ?? null, weight: set.Weight ?? null, region: set.Region ?? null },
    ...{ failover: set.Failover ?? null, health_check: set.HealthCheckId ?? null },
    ...{ alias: alias !== undefined, value: values.join(','), values, record_values: values },
    alias_hosted_zone_id: alias?.HostedZoneId,
    alias_evaluate_target_health: alias?.EvaluateTargetHealth,
  }
}
