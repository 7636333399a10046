import { exactly } from '../../../../aws/ec2/filters.ts'
import { placementGroups } from '../../../../aws/ec2/placement-group.ts'
import { isStanding } from '../../../../aws/resource-kind.ts'
import { MusterError } from '../../../../core/errors.ts'
import { integer, oneOf, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { awsModule } from '../../aws-module.ts'
import { converge } from '../../converge.ts'
import { refuseEmpty } from '../../identity.ts'
import { remove } from '../../lifecycle.ts'
import { planned } from '../../named.ts'
import { resourceFields } from '../../results.ts'
import { tags } from '../../shared-params.ts'

export const ec2PlacementGroup = awsModule({
  name: 'ec2_placement_group',
  summary: 'Create or remove a placement group.',
  manages: [placementGroups],
  params: {
    name: text().required(),
    strategy: oneOf('cluster', 'spread', 'partition').default('cluster'),
    partition_count: integer().strict(),
    tags: tags(),
    state: oneOf('present', 'absent').default('present'),
  },

  prepare(args) {
    refuseEmpty(args, 'name')
    if (args.partition_count !== undefined && args.strategy !== 'partition') {
      throw new ParameterError('partition_count', 'partition_count needs "strategy: partition"')
    }
  },

  async run(aws, { name, strategy, partition_count, tags, state }) {
    async function find() {
      const listed = await placementGroups.list(aws.ec2, exactly({ 'group-name': name }))
      return [...listed, ...planned(aws, placementGroups)].find(
        (each) => each.GroupName === name && isStanding(placementGroups, each),
      )
    }
    const found = await find()
    if (state === 'absent') {
      if (found) await remove(aws, placementGroups, found, name)
      return { changed: found !== undefined }
    }
    if (found && (found.Strategy !== strategy || (partition_count ?? found.PartitionCount) !== found.PartitionCount)) {
      const partitions = found.PartitionCount ? ` and ${found.PartitionCount} partitions` : ''
      throw new MusterError(
        `the placement group ${name} has the strategy ${found.Strategy}${partitions}, which cannot change`,
        {
          hint: 'Give the new group another name.',
        },
      )
    }
    const settings = { GroupName: name, Strategy: strategy, PartitionCount: partition_count }
    const { changed, resource } = await converge(aws, placementGroups, found, {
      name,
      tags,
      adjustments: () => [],
      creation: () => ({
        details: [strategy],
        conflicts: ['InvalidPlacementGroup.Duplicate'],
        find,
        async send(tags) {
          const input = { ...settings, TagSpecifications: placementGroups.tagSpecifications(tags) }
          const { PlacementGroup } = await aws.ec2.call('CreatePlacementGroup', input)
          aws.ec2.created.add(name)
          return PlacementGroup
        },
        planned: (GroupId, Tags) => ({ ...settings, GroupId, Tags, State: 'available' as const }),
      }),
    })
    return { changed, placement_group: { ...resourceFields(resource), name } }
  },
})
