import { tagOf } from '../../../aws/tags.ts'
import { entryOf } from '../../../core/entry-of.ts'
import type { Value } from '../../../core/value.ts'
import { Template } from '../../../core/value.ts'
import { evaluate, resolve } from '../../../jinja/index.ts'
import { type Scope, withVariables } from '../../../jinja/scope.ts'
import { toText } from '../../../python/text.ts'
import type { Found } from './search.ts'
import type { Settings } from './settings.ts'

type Field = string | number | undefined
type Interface = NonNullable<Found['NetworkInterfaces']>[number]

const ofInterfaces = (read: (each: Interface) => Field | Field[]) => (instance: Found) =>
  instance.NetworkInterfaces?.flatMap(read)
const ofGroups = (field: 'GroupId' | 'GroupName') => (instance: Found) =>
  instance.SecurityGroups?.map((group) => group[field])

/** Hosts are named by DescribeInstances' filter names. */
const FIELDS: Readonly<Record<string, (instance: Found) => Field | Field[]>> = {
  'ami-launch-index': (instance) => instance.AmiLaunchIndex,
  architecture: (instance) => instance.Architecture,
  'availability-zone': (instance) => instance.Placement.AvailabilityZone,
  'client-token': (instance) => instance.ClientToken,
  'dns-name': (instance) => instance.PublicDnsName,
  'group-id': ofGroups('GroupId'),
  'group-name': ofGroups('GroupName'),
  'host-id': (instance) => instance.Placement.HostId,
  'iam-instance-profile.arn': (instance) => instance.IamInstanceProfile?.Arn,
  'image-id': (instance) => instance.ImageId,
  'instance-id': (instance) => instance.InstanceId,
  'instance-lifecycle': (instance) => instance.InstanceLifecycle,
  'instance-state-name': (instance) => instance.State?.Name,
  'instance-type': (instance) => instance.InstanceType,
  'instance.group-id': ofGroups('GroupId'),
  'instance.group-name': ofGroups('GroupName'),
  'ip-address': (instance) => instance.PublicIpAddress,
  'ipv6-address': (instance) => instance.Ipv6Address,
  'key-name': (instance) => instance.KeyName,
  'launch-index': (instance) => instance.AmiLaunchIndex,
  'network-interface.addresses.association.public-ip': ofInterfaces((each) =>
    each.PrivateIpAddresses?.map(({ Association }) => Association?.PublicIp),
  ),
  'network-interface.addresses.private-ip-address': ofInterfaces((each) =>
    each.PrivateIpAddresses?.map(({ PrivateIpAddress }) => PrivateIpAddress),
  ),
  'network-interface.association.public-ip': ofInterfaces((each) => each.Association?.PublicIp),
  'network-interface.ipv6-addresses.ipv6-address': ofInterfaces((each) =>
    each.Ipv6Addresses?.map(({ Ipv6Address }) => Ipv6Address),
  ),
  'network-interface.mac-address': ofInterfaces((each) => each.MacAddress),
  'network-interface.network-interface-id': ofInterfaces((each) => each.NetworkInterfaceId),
  'network-interface.private-dns-name': ofInterfaces((each) => each.PrivateDnsName),
  'owner-id': (instance) => instance.OwnerId,
  'placement-group-name': (instance) => instance.Placement.GroupName,
  platform: (instance) => instance.Platform,
  'private-dns-name': (instance) => instance.PrivateDnsName,
  'private-ip-address': (instance) => instance.PrivateIpAddress,
  'reservation-id': (instance) => instance.ReservationId,
  'spot-instance-request-id': (instance) => instance.SpotInstanceRequestId,
  'subnet-id': (instance) => instance.SubnetId,
  'vpc-id': (instance) => instance.VpcId,
}

/** `tag:Name` is the tag's value, and `tag:Name=web` is `Name_web` if the tag has that value. Commas part several. */
function fromTags(terms: string, instance: Found): Field[] {
  return terms.split(',').map((term) => {
    const [, key = '', wanted] = /^([^=]*)(?:=(.*))?$/s.exec(term) ?? []
    const value = tagOf(instance, key)
    if (wanted === undefined) return value
    return value === wanted ? `${key}_${value}` : undefined
  })
}

/** One entry of `hostnames`: a tag, a field, or else literal text, perhaps followed by Jinja filters. */
function namesFrom(written: string, instance: Found, scope: Scope): string[] {
  if (written.includes('{{')) return [toText(resolve(new Template(written), scope))].filter(Boolean)
  const [head = '', ...filters] = written.split('|')
  const source = head.trim()
  const field = entryOf(FIELDS, source) ?? (() => source)
  const values = source.startsWith('tag:')
    ? fromTags(source.slice('tag:'.length), instance)
    : [field?.(instance)].flat()
  const names = values.flatMap((value) => (value === undefined || value === '' ? [] : [String(value)]))
  if (filters.length === 0) return names
  // The value goes in as a variable, so that nothing in a tag is ever evaluated.
  const filtered = (value: Value) =>
    evaluate({ text: ['hostname', ...filters].join('|') }, withVariables(scope, new Map([['hostname', value]])))
  // Several tags are filtered as one list.
  const results = /^tag:.*,/.test(source) && names.length > 0 ? [filtered(names)] : names.map(filtered)
  return results.flat().map(toText).filter(Boolean)
}

const DEFAULT_HOSTNAMES = ['dns-name', 'private-dns-name'].map((name) => ({ name, prefix: undefined, separator: '' }))

/** All that the instance could be called, best first. */
export function hostnamesOf(instance: Found, { hostnames }: Settings, scope: Scope): string[] {
  return (hostnames.length > 0 ? hostnames : DEFAULT_HOSTNAMES).flatMap(({ name, prefix, separator }) => {
    const [first] = prefix ? namesFrom(prefix, instance, scope) : []
    return namesFrom(name, instance, scope).map((each) => (first ? first + separator + each : each))
  })
}
