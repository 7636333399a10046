import { exactly } from '../../../../aws/ec2/filters.ts'
import { placementGroups } from '../../../../aws/ec2/placement-group.ts'
import { unlessEmpty } from '../../../../core/lists.ts'
import { awsModule } from '../../aws-module.ts'
import { idsParam, listedFields, listResources } from '../listing.ts'

export const ec2PlacementGroupInfo = awsModule({
  name: 'ec2_placement_group_info',
  aliases: ['ec2_placement_group_facts'],
  summary: 'List placement groups.',
  manages: [],
  params: { names: idsParam() },

  async run(aws, { names }) {
    const found = await listResources(aws, placementGroups, exactly({ 'group-name': unlessEmpty(names) }))
    return { changed: false, placement_groups: found.map((each) => ({ ...listedFields(each), name: each.GroupName })) }
  },
})
