import { ApiError } from '../../api/api-error.ts'
import { given, invalidCombination, invalidValue } from '../errors.ts'
import { applyFilters, TAG_FILTERS } from '../filters.ts'
import type { PlacementGroup } from '../records.ts'
import type { Region } from '../region.ts'
import type { Handlers } from './handlers.ts'
import { tagsFor } from './tags.ts'

const FILTERS = {
  ...TAG_FILTERS,
  'group-name': 'GroupName',
  'group-arn': 'GroupArn',
  state: 'State',
  strategy: 'Strategy',
}
const MOST_PARTITIONS = 7

function groupNamed(region: Region, name: string | undefined): PlacementGroup {
  const group = region.placementGroups.visible().find(({ GroupName }) => GroupName === name)
  if (!group) throw new ApiError('InvalidPlacementGroup.Unknown', `The placement group '${name}' is unknown.`)
  return group
}

/** A name that the sandbox does not have is taken on trust, as a rehearsal pretends that the account has it. */
export function checkPlacementGroup(region: Region, name: string | undefined): void {
  if (region.placementGroups.all().some(({ GroupName }) => GroupName === name)) groupNamed(region, name)
}

export const placementGroupActions = {
  CreatePlacementGroup(region, request) {
    const GroupName = given(request.GroupName, 'GroupName')
    const Strategy = given(request.Strategy, 'Strategy')
    const { PartitionCount = Strategy === 'partition' ? 2 : undefined } = request
    if (PartitionCount !== undefined && Strategy !== 'partition') {
      throw invalidCombination('PartitionCount needs the strategy partition')
    }
    if (PartitionCount !== undefined && (PartitionCount < 1 || PartitionCount > MOST_PARTITIONS)) {
      throw invalidValue(`PartitionCount is from 1 to ${MOST_PARTITIONS}`)
    }
    if (region.placementGroups.all().some((group) => group.GroupName === GroupName)) {
      throw new ApiError('InvalidPlacementGroup.Duplicate', `The placement group '${GroupName}' already exists.`)
    }
    const Tags = tagsFor(request, 'placement-group')
    const GroupArn = `arn:aws:ec2:${region.name}:${region.accountId}:placement-group/${GroupName}`
    const fields = { GroupName, GroupArn, Strategy, PartitionCount, Tags, State: 'available' as const }
    return { PlacementGroup: region.placementGroups.add((id) => ({ ...fields, id, GroupId: id })) }
  },

  DescribePlacementGroups(region, { GroupNames, GroupIds, Filters }) {
    const groups = GroupNames?.map((name) => groupNamed(region, name)) ?? region.placementGroups.select(GroupIds)
    return { PlacementGroups: applyFilters(groups, Filters, FILTERS) }
  },

  DeletePlacementGroup(region, { GroupName }) {
    const group = groupNamed(region, GroupName)
    if (
      region.instances.all().some(({ state, Placement }) => state !== 'terminated' && Placement.GroupName === GroupName)
    ) {
      throw new ApiError('InvalidPlacementGroup.InUse', `The placement group '${GroupName}' is in use.`)
    }
    region.placementGroups.remove(group)
  },
} satisfies Handlers
