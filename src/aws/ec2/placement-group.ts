import type { PlacementGroup } from '@aws-sdk/client-ec2'
import { type Ec2Kind, ec2Kind, withIdFilter } from './kind.ts'

const idOf = ({ GroupId = '' }: PlacementGroup) => GroupId

export const placementGroups: Ec2Kind<PlacementGroup> = ec2Kind<PlacementGroup>({
  label: 'placement group',
  topic: 'machines',
  type: 'placement-group',
  idPrefix: 'pg',
  idFilter: 'group-id',
  idOf,
  list: (ec2, filters) =>
    withIdFilter(filters, 'group-id', idOf, (Filters) =>
      ec2.list('DescribePlacementGroups', { Filters }, (page) => page.PlacementGroups),
    ),
  nameOf: ({ GroupName }) => GroupName,
  status: ({ State = 'available' }) => (State === 'available' ? 'ready' : State === 'deleted' ? 'gone' : State),
  dependsOn: () => [],
  knownAs: ({ GroupName }) => [GroupName],
  remove: (ec2, { GroupName }) => ec2.call('DeletePlacementGroup', { GroupName }),
})
