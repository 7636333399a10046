import { ApiError } from '../../api/api-error.ts'
import { given, inUse, invalidValue } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { SecurityGroup } from '../records.ts'
import type { Region } from '../region.ts'
import { addRule, permissionsOf, rulesOf } from './group-rules.ts'
import type { Handlers } from './handlers.ts'
import { defaultVpc, groupNamed, groupOf } from './lookups.ts'
import { tagsFor } from './tags.ts'

const permissionFilters = (prefix: string, field: string) => ({
  [`${prefix}.protocol`]: `${field}.IpProtocol`,
  [`${prefix}.from-port`]: `${field}.FromPort`,
  [`${prefix}.to-port`]: `${field}.ToPort`,
  [`${prefix}.cidr`]: `${field}.IpRanges.CidrIp`,
  [`${prefix}.ipv6-cidr`]: `${field}.Ipv6Ranges.CidrIpv6`,
  [`${prefix}.prefix-list-id`]: `${field}.PrefixListIds.PrefixListId`,
  [`${prefix}.group-id`]: `${field}.UserIdGroupPairs.GroupId`,
  [`${prefix}.user-id`]: `${field}.UserIdGroupPairs.UserId`,
})

const FILTERS = {
  ...TAG_FILTERS,
  ...permissionFilters('ip-permission', 'IpPermissions'),
  ...permissionFilters('egress.ip-permission', 'IpPermissionsEgress'),
  'group-id': 'GroupId',
  'group-name': 'GroupName',
  description: 'Description',
  'owner-id': 'OwnerId',
  'vpc-id': 'VpcId',
}

const ALLOWED_TEXT = /^[\w .\-:/()#,@[\]+=&;{}!$*]{1,255}$/

export function addGroup(region: Region, fields: Omit<SecurityGroup, 'id'>): SecurityGroup {
  const group = region.groups.add((id) => ({
    ...fields,
    id,
    GroupId: id,
    OwnerId: region.accountId,
    SecurityGroupArn: `arn:aws:ec2:${region.name}:${region.accountId}:security-group/${id}`,
  }))
  addRule(region, {
    GroupId: group.id,
    IsEgress: true,
    IpProtocol: '-1',
    FromPort: -1,
    ToPort: -1,
    CidrIpv4: '0.0.0.0/0',
  })
  return group
}

export function removeGroup(region: Region, group: SecurityGroup): void {
  for (const rule of rulesOf(region, group)) region.rules.remove(rule)
  region.groups.remove(group)
}

export const securityGroupActions = {
  CreateSecurityGroup(region, request) {
    const GroupName = given(request.GroupName, 'GroupName')
    const Description = given(request.Description, 'GroupDescription')
    if (!ALLOWED_TEXT.test(GroupName) || GroupName.startsWith('sg-')) throw invalidValue('Invalid security group name')
    if (!ALLOWED_TEXT.test(Description)) throw invalidValue('Invalid security group description')
    const VpcId = (request.VpcId ? region.vpcs.get(request.VpcId) : defaultVpc(region)).id
    const sameName = (group: SecurityGroup) => group.GroupName.toLowerCase() === GroupName.toLowerCase()
    if (region.groups.all().some((group) => group.VpcId === VpcId && sameName(group))) {
      throw new ApiError(
        'InvalidGroup.Duplicate',
        `The security group '${GroupName}' already exists for VPC '${VpcId}'`,
      )
    }
    return addGroup(region, { GroupName, Description, VpcId, Tags: tagsFor(request, 'security-group') })
  },

  DescribeSecurityGroups(region, request) {
    const groups = request.GroupNames?.map((name) => groupNamed(region, name)) ?? region.groups.select(request.GroupIds)
    const views = groups.map((group) => ({
      ...group,
      IpPermissions: permissionsOf(region, group, false),
      IpPermissionsEgress: permissionsOf(region, group, true),
    }))
    const { items, NextToken } = page(region, request, { items: views, filters: FILTERS, ids: request.GroupIds })
    return { SecurityGroups: items, NextToken }
  },

  DeleteSecurityGroup(region, request) {
    const group = groupOf(region, request)
    if (group.GroupName === 'default') {
      throw new ApiError('CannotDelete', `The default group ${group.id} cannot be deleted`)
    }
    const used = region.interfaces.all().some(({ groups }) => groups.includes(group))
    const named = region.rules
      .all()
      .some((rule) => rule.ReferencedGroupInfo?.GroupId === group.id && rule.GroupId !== group.id)
    if (used || named) throw inUse(`resource ${group.id} has a dependent object`)
    removeGroup(region, group)
    return { Return: true, GroupId: group.id }
  },
} satisfies Handlers
