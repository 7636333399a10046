import type { IpPermission } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { canonicalCidr, canonicalIpv6Cidr } from '../cidr.ts'
import { given, invalidValue, missing } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { Rule, SecurityGroup } from '../records.ts'
import type { Region } from '../region.ts'
import type { Handlers, Request } from './handlers.ts'
import { groupOf } from './lookups.ts'
import { tagsFor } from './tags.ts'

type NewRule = Omit<Rule, 'id'>
type RuleRequest = Request<'AuthorizeSecurityGroupIngress'> & Request<'RevokeSecurityGroupIngress'>

const MOST_RULES = 60
const PROTOCOL_NAMES: Readonly<Record<string, string>> = { 1: 'icmp', 6: 'tcp', 17: 'udp', 58: 'icmpv6', all: '-1' }
const hasPorts = (protocol: string | undefined) => /^(tcp|udp|icmp|icmpv6)$/.test(protocol ?? '')

export const addRule = (region: Region, rule: NewRule) =>
  region.rules.add((id) => ({ ...rule, id, SecurityGroupRuleId: id, GroupOwnerId: region.accountId }))

export const rulesOf = (region: Region, group: SecurityGroup) =>
  region.rules.all().filter(({ GroupId }) => GroupId === group.id)

const peerOf = (rule: NewRule) =>
  rule.CidrIpv4 ?? rule.CidrIpv6 ?? rule.PrefixListId ?? rule.ReferencedGroupInfo?.GroupId
const trafficOf = (rule: NewRule) => `${rule.IpProtocol}, from port: ${rule.FromPort}, to port: ${rule.ToPort}`
const identity = (rule: NewRule) => `${rule.IsEgress ? 'egress' : 'ingress'}, peer: ${peerOf(rule)}, ${trafficOf(rule)}`

/** Rules for the same protocol and ports are reported as one permission. */
export function permissionsOf(region: Region, group: SecurityGroup, egress: boolean): IpPermission[] {
  const permissions = new Map<string, IpPermission>()
  for (const rule of rulesOf(region, group).filter(({ IsEgress }) => IsEgress === egress)) {
    const { IpProtocol, FromPort, ToPort, Description, CidrIpv4, CidrIpv6, PrefixListId, ReferencedGroupInfo } = rule
    const permission = permissions.get(trafficOf(rule)) ?? {
      IpProtocol,
      ...(hasPorts(IpProtocol) && { FromPort, ToPort }),
      IpRanges: [],
      Ipv6Ranges: [],
      PrefixListIds: [],
      UserIdGroupPairs: [],
    }
    permissions.set(trafficOf(rule), permission)
    if (CidrIpv4) permission.IpRanges?.push({ CidrIp: CidrIpv4, Description })
    if (CidrIpv6) permission.Ipv6Ranges?.push({ CidrIpv6, Description })
    if (PrefixListId) permission.PrefixListIds?.push({ PrefixListId, Description })
    if (ReferencedGroupInfo) permission.UserIdGroupPairs?.push({ ...ReferencedGroupInfo, Description })
  }
  return [...permissions.values()]
}

function readTraffic({ IpProtocol: written, FromPort, ToPort }: IpPermission) {
  const lower = given(written, 'IpProtocol').toLowerCase()
  const IpProtocol = PROTOCOL_NAMES[lower] ?? lower
  if (!hasPorts(IpProtocol)) {
    if (!/^(-1|\d{1,3})$/.test(IpProtocol)) throw invalidValue(`Invalid value '${written}' for IP protocol`)
    return { IpProtocol, FromPort: -1, ToPort: -1 }
  }
  if (FromPort === undefined || ToPort === undefined) throw invalidValue(`Both ports must be given for ${IpProtocol}`)
  const valid = IpProtocol.startsWith('icmp')
    ? Math.min(FromPort, ToPort) >= -1 && Math.max(FromPort, ToPort) <= 255
    : FromPort >= 0 && FromPort <= ToPort && ToPort <= 65535
  if (!valid) throw invalidValue(`Invalid port range ${FromPort} to ${ToPort} for ${IpProtocol}`)
  return { IpProtocol, FromPort, ToPort }
}

function readRules(region: Region, group: SecurityGroup, IsEgress: boolean, request: RuleRequest): NewRule[] {
  const shortForm = request.CidrIp ? [{ ...request, IpRanges: [{ CidrIp: request.CidrIp }] }] : undefined
  return given<IpPermission[]>(request.IpPermissions ?? shortForm, 'IpPermissions').flatMap((permission) => {
    const { IpRanges = [], Ipv6Ranges = [], PrefixListIds = [], UserIdGroupPairs = [] } = permission
    const peers = [
      ...IpRanges.map(({ CidrIp = '', Description }) => ({ CidrIpv4: canonicalCidr(CidrIp), Description })),
      ...Ipv6Ranges.map(({ CidrIpv6 = '', Description }) => ({ CidrIpv6: canonicalIpv6Cidr(CidrIpv6), Description })),
      ...PrefixListIds,
      ...UserIdGroupPairs.map((pair) => {
        const peer = groupOf(region, pair)
        if (peer.VpcId !== group.VpcId) throw new ApiError('InvalidGroup.NotFound', `${peer.id} is in another network`)
        return { ReferencedGroupInfo: { GroupId: peer.id, UserId: region.accountId }, Description: pair.Description }
      }),
    ]
    return peers.map((peer) => ({ GroupId: group.id, IsEgress, ...readTraffic(permission), ...peer }))
  })
}

function existingRule(region: Region, group: SecurityGroup, wanted: NewRule): Rule {
  const rule = rulesOf(region, group).find((each) => identity(each) === identity(wanted))
  if (!rule) throw new ApiError('InvalidPermission.NotFound', `The rule "${identity(wanted)}" is not in ${group.id}`)
  return rule
}

const authorize = (egress: boolean) => (region: Region, request: RuleRequest) => {
  const group = groupOf(region, request)
  const Tags = tagsFor(request, 'security-group-rule')
  const rules = readRules(region, group, egress, request)
  if (new Set(rules.map(identity)).size < rules.length) throw invalidValue('The same permission must not appear twice')
  const present = new Set(
    rulesOf(region, group)
      .filter(({ IsEgress }) => IsEgress === egress)
      .map(identity),
  )
  const duplicate = rules.map(identity).find((each) => present.has(each))
  if (duplicate) throw new ApiError('InvalidPermission.Duplicate', `The rule "${duplicate}" already exists`)
  if (present.size + rules.length > MOST_RULES) {
    throw new ApiError(
      'RulesPerSecurityGroupLimitExceeded',
      `A group has at most ${MOST_RULES} rules in each direction`,
    )
  }
  return { Return: true, SecurityGroupRules: rules.map((rule) => addRule(region, { ...rule, Tags })) }
}

const revoke = (egress: boolean) => (region: Region, request: RuleRequest) => {
  const group = groupOf(region, request)
  const wanted = request.SecurityGroupRuleIds
    ? region.rules.getAll(request.SecurityGroupRuleIds).map((rule) => ({ ...rule, IsEgress: egress }))
    : readRules(region, group, egress, request)
  if (wanted.length === 0) throw missing('IpPermissions')
  for (const rule of wanted.map((each) => existingRule(region, group, each))) region.rules.remove(rule)
  return { Return: true }
}

const redescribe =
  (egress: boolean) => (region: Region, request: Request<'UpdateSecurityGroupRuleDescriptionsIngress'>) => {
    const group = groupOf(region, request)
    const updates =
      request.SecurityGroupRuleDescriptions?.map(
        (each) => [region.rules.get(each.SecurityGroupRuleId), each] as const,
      ) ?? readRules(region, group, egress, request).map((each) => [existingRule(region, group, each), each] as const)
    for (const [rule, { Description }] of updates) rule.Description = Description
    return { Return: true }
  }

export const groupRuleActions = {
  AuthorizeSecurityGroupIngress: authorize(false),
  AuthorizeSecurityGroupEgress: authorize(true),
  RevokeSecurityGroupIngress: revoke(false),
  RevokeSecurityGroupEgress: revoke(true),
  UpdateSecurityGroupRuleDescriptionsIngress: redescribe(false),
  UpdateSecurityGroupRuleDescriptionsEgress: redescribe(true),

  DescribeSecurityGroupRules(region, request) {
    const ids = request.SecurityGroupRuleIds
    const filters = { ...TAG_FILTERS, 'group-id': 'GroupId', 'security-group-rule-id': 'id' }
    const { items, NextToken } = page(region, request, { items: region.rules.select(ids), filters, ids })
    return { SecurityGroupRules: items, NextToken }
  },
} satisfies Handlers
