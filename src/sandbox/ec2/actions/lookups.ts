// The ways other than an id in which a request can name something.
import { ApiError } from '../../api/api-error.ts'
import { given, invalidValue } from '../errors.ts'
import type { SecurityGroup, Vpc } from '../records.ts'
import type { Region } from '../region.ts'

export function defaultVpc(region: Region): Vpc {
  const vpc = region.vpcs.all().find(({ IsDefault }) => IsDefault)
  if (!vpc) throw new ApiError('VPCIdNotSpecified', 'No default VPC for this user')
  return vpc
}

/** Names mean groups of the default VPC only. */
export function groupNamed(region: Region, name: string): SecurityGroup {
  const { id } = defaultVpc(region)
  const group = region.groups.visible().find(({ GroupName, VpcId }) => GroupName === name && VpcId === id)
  if (!group) {
    throw new ApiError('InvalidGroup.NotFound', `The security group '${name}' does not exist in default VPC '${id}'`)
  }
  return group
}

export function groupOf(region: Region, named: { GroupId?: string | undefined; GroupName?: string | undefined }) {
  return named.GroupId ? region.groups.get(named.GroupId) : groupNamed(region, given(named.GroupName, 'GroupId'))
}

/** The groups for an interface in this VPC: its default group if none is named. */
export function groupsIn(region: Region, vpc: Vpc, ids: readonly string[] = []): SecurityGroup[] {
  if (ids.length === 0) {
    return region.groups.all().filter(({ VpcId, GroupName }) => VpcId === vpc.id && GroupName === 'default')
  }
  const unknown = ids.filter((id) => /^sg-[\da-f]{8,17}$/.test(id) && !region.groups.hasMade(id))
  for (const id of region.world.pretendsGroups && vpc.IsDefault ? unknown : []) {
    region.groups.pretend({
      id,
      GroupId: id,
      GroupName: id,
      VpcId: vpc.id,
      OwnerId: region.accountId,
      improvised: true,
    })
  }
  const groups = region.groups.getAll(ids)
  const foreign = groups.find(({ VpcId }) => VpcId !== vpc.id)
  if (foreign) {
    throw new ApiError('InvalidParameter', `Security group ${foreign.id} and ${vpc.id} belong to different networks`)
  }
  return groups
}

/** As in `use1-az1`. */
export function zoneId({ name, zones }: Region, zone: string): string {
  const [area, direction = '', number] = name.split('-')
  const initials = direction.replace(/(n)orth|(s)outh|(e)ast|(w)est|(c)entral/g, '$1$2$3$4$5')
  return `${area}${initials}${number}-az${zones.indexOf(zone) + 1}`
}

export function zoneOf(
  region: Region,
  {
    AvailabilityZone,
    AvailabilityZoneId,
  }: { AvailabilityZone?: string | undefined; AvailabilityZoneId?: string | undefined },
): string | undefined {
  const wanted = AvailabilityZone ?? AvailabilityZoneId
  if (wanted === undefined) return undefined
  const zone = region.zones.find((each) => wanted === (AvailabilityZone ? each : zoneId(region, each)))
  if (!zone) throw invalidValue(`Invalid availability zone: [${wanted}]. The zones are ${region.zones.join(', ')}`)
  return zone
}
