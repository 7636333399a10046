import type { IpPermission } from '@aws-sdk/client-ec2'
import { toText } from '../../../../python/text.ts'
import { type Arguments, anything, integer, listOf, record, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { canonicalBlock } from '../cidr.ts'

/** One protocol, one range of ports, one peer. */
export interface Rule {
  readonly protocol: string
  readonly from: number | undefined
  readonly to: number | undefined
  readonly via: 'ipv4' | 'ipv6' | 'prefix' | 'group' | 'group name'
  readonly peer: string
  /** For a group of another account. */
  readonly account?: string | undefined
  /** Empty for none. A rule that is wanted without it keeps the one that it has. */
  readonly description?: string | undefined
  /** With which to create a named group that is missing. */
  readonly groupDescription?: string | undefined
}

const peers = () =>
  anything().map((given) =>
    [given].flat(3).flatMap((each) => (each === null ? [] : toText(each).split(',')).map((peer) => peer.trim())),
  )

/** Old playbooks write `all` for a port where the protocol has none. */
const port = () => anything().map((given, name) => (given === 'all' ? -1 : integer().read(given, name)))

const ruleParams = {
  proto: text().default('tcp'),
  ports: listOf(text()),
  from_port: port(),
  to_port: port(),
  icmp_type: integer(),
  icmp_code: integer(),
  cidr_ip: peers(),
  cidr_ipv6: peers(),
  ip_prefix: peers(),
  group_id: peers(),
  group_name: peers(),
  group_desc: text(),
  rule_desc: text(),
}

/** Older playbooks have rules that name no source, which then allow nothing. */
export const rules = () =>
  listOf(record(ruleParams).map((given, name) => ({ rules: expand(given, name) }))).map((each) => ({
    all: each.flatMap(({ rules = [] }) => rules),
    hasSourceless: each.some(({ rules }) => !rules),
  }))

const LAST_PORT = 65535
const PROTOCOLS: Record<string, string> = { all: '-1', 1: 'icmp', 6: 'tcp', 17: 'udp', 58: 'icmpv6' }
const protocolOf = (written = '-1') => PROTOCOLS[written.toLowerCase()] ?? written.toLowerCase()
const hasPorts = (protocol: string) => /^(tcp|udp|icmp|icmpv6)$/.test(protocol)

function expand(given: Arguments<typeof ruleParams>, name: string): Rule[] | undefined {
  const protocol = protocolOf(given.proto)
  refuseContradictions(given, protocol, name)
  const sources = [
    ...(given.cidr_ip ?? []).map((cidr) => ({ via: 'ipv4' as const, peer: network(cidr, name) })),
    ...(given.cidr_ipv6 ?? []).map((cidr) => ({ via: 'ipv6' as const, peer: network(cidr, name) })),
    ...(given.ip_prefix ?? []).map((peer) => ({ via: 'prefix' as const, peer })),
    ...(given.group_id ?? []).map(groupPeer),
    ...(given.group_name ?? []).map((peer) => ({
      via: 'group name' as const,
      peer,
      groupDescription: given.group_desc,
    })),
  ]
  if (![given.cidr_ip, given.cidr_ipv6, given.ip_prefix, given.group_id, given.group_name].some(Boolean))
    return undefined
  return rangesOf(given, protocol, name).flatMap(([from, to]) =>
    sources.map((source) => ({ protocol, from, to, description: given.rule_desc ?? '', ...source })),
  )
}

const WAYS_TO_GIVE_PORTS = [['ports'], ['from_port', 'to_port'], ['icmp_type', 'icmp_code']] as const

/** Ports with `proto: all` pass, though they mean nothing: old playbooks had to give some. */
function refuseContradictions(given: Arguments<typeof ruleParams>, protocol: string, name: string): void {
  const [one, other] = WAYS_TO_GIVE_PORTS.flatMap((keys) => keys.find((key) => given[key] !== undefined) ?? [])
  if (other) {
    const hint = 'Give ports, or from_port and to_port, or icmp_type and icmp_code.'
    throw new ParameterError(name, `a rule cannot have both ${one} and ${other}`, hint)
  }
  if (one?.startsWith('icmp') && !protocol.startsWith('icmp')) {
    const hint = 'Add proto: icmp or proto: icmpv6 to the rule. Without a proto it is tcp.'
    throw new ParameterError(name, `${one} is for ICMP, and this rule's proto is ${given.proto}`, hint)
  }
  if (one === 'icmp_code') {
    throw new ParameterError(name, 'icmp_code needs an icmp_type', 'Each type has its own codes, so give both.')
  }
}

/** `ACCOUNT/sg-ID/NAME` names a group of another account. */
function groupPeer(written: string) {
  const [, account, id] = /^([^/]+)\/(sg-\w+)(\/.*)?$/.exec(written) ?? []
  return { via: 'group' as const, peer: id ?? written, account }
}

function rangesOf(given: Arguments<typeof ruleParams>, protocol: string, name: string): (number | undefined)[][] {
  if (!hasPorts(protocol)) return [[]]
  if (given.ports) {
    return given.ports.map((range) => {
      const [, from, to = from] = /^\s*(-?\d+)\s*(?:-\s*(-?\d+))?\s*$/.exec(range) ?? []
      if (from === undefined) throw new ParameterError(name, `"${range}" is not a port or a range such as 8000-8080`)
      const ends = [Number(from), Number(to)]
      return protocol.startsWith('icmp') ? ends : ends.sort((a, b) => a - b)
    })
  }
  const [from, to] = [given.from_port ?? given.icmp_type, given.to_port ?? given.icmp_code]
  if (protocol.startsWith('icmp')) return [[from ?? -1, to ?? -1]]
  if (from === undefined || to === undefined) {
    throw new ParameterError(name, `a ${protocol} rule needs ports, or from_port and to_port`)
  }
  if (from !== -1) return [[from, to]]
  if (to === -1 || to === LAST_PORT) return [[0, LAST_PORT]]
  const hint = `For the ports up to ${to}, write from_port: 0.`
  throw new ParameterError(name, `from_port -1 means every port, and to_port is ${to}`, hint)
}

/** EC2 stores a range without its host bits, so a rule must be compared that way. */
function network(cidr: string, name: string): string {
  const block = canonicalBlock(cidr)
  if (block !== undefined) return block
  throw new ParameterError(
    name,
    `"${cidr}" is not an address range`,
    'Write one such as 203.0.113.0/24, or ADDRESS/32 for one address.',
  )
}

export function rulesIn(permissions: readonly IpPermission[] = []): Rule[] {
  return permissions.flatMap((permission) => {
    const protocol = protocolOf(permission.IpProtocol)
    const [from, to] = hasPorts(protocol) ? [permission.FromPort ?? -1, permission.ToPort ?? -1] : []
    const rule = (via: Rule['via'], peer = '', description?: string, account?: string): Rule => ({
      protocol,
      from,
      to,
      via,
      peer,
      description,
      account,
    })
    return [
      ...(permission.IpRanges ?? []).map((each) => rule('ipv4', each.CidrIp, each.Description)),
      ...(permission.Ipv6Ranges ?? []).map((each) => rule('ipv6', each.CidrIpv6, each.Description)),
      ...(permission.PrefixListIds ?? []).map((each) => rule('prefix', each.PrefixListId, each.Description)),
      ...(permission.UserIdGroupPairs ?? []).map((each) => rule('group', each.GroupId, each.Description, each.UserId)),
    ]
  })
}

export function permissionOf({ protocol, from, to, via, peer, account, description }: Rule): IpPermission {
  const Description = description || undefined
  return {
    IpProtocol: protocol,
    FromPort: from,
    ToPort: to,
    IpRanges: via === 'ipv4' ? [{ CidrIp: peer, Description }] : undefined,
    Ipv6Ranges: via === 'ipv6' ? [{ CidrIpv6: peer, Description }] : undefined,
    PrefixListIds: via === 'prefix' ? [{ PrefixListId: peer, Description }] : undefined,
    UserIdGroupPairs: via === 'group' ? [{ GroupId: peer, UserId: account, Description }] : undefined,
  }
}

/** Also what tells one rule from another. */
export function describeRule({ protocol, from, to, peer }: Rule, direction: 'from' | 'to'): string {
  const ports = from === undefined ? '' : from === to ? ` ${from}` : ` ${from}-${to}`
  return `${protocol === '-1' ? 'all' : protocol}${ports} ${direction} ${peer}`
}

export function compareRules(found: readonly Rule[], wanted: readonly Rule[]) {
  const byKey = (all: readonly Rule[]) => new Map(all.map((rule) => [describeRule(rule, 'from'), rule]))
  const [has, wants] = [byKey(found), byKey(wanted)]
  const pick = (from: Map<string, Rule>, test: (key: string, rule: Rule) => boolean) =>
    [...from].filter(([key, rule]) => test(key, rule)).map(([, rule]) => rule)
  return {
    missing: pick(wants, (key) => !has.has(key)),
    extra: pick(has, (key) => !wants.has(key)),
    reworded: pick(
      wants,
      (key, { description }) =>
        has.has(key) && description !== undefined && description !== (has.get(key)?.description ?? ''),
    ),
  }
}
