import type { Image } from '@aws-sdk/client-ec2'
import { uses } from '../resource-kind.ts'
import { type Ec2Kind, ec2Kind } from './kind.ts'
import { KEPT_AS_A_BACKUP, snapshots } from './snapshot.ts'

export const snapshotIdsOf = ({ BlockDeviceMappings = [] }: Image): string[] =>
  BlockDeviceMappings.flatMap(({ Ebs }) => Ebs?.SnapshotId || [])

/** The account's own. */
export const images: Ec2Kind<Image> = ec2Kind<Image>({
  label: 'image',
  topic: 'machines',
  type: 'image',
  idPrefix: 'ami',
  idFilter: 'image-id',
  idOf: ({ ImageId = '' }) => ImageId,
  list: (ec2, Filters) =>
    ec2.list('DescribeImages', { Filters, Owners: ['self'], IncludeDisabled: true }, (page) => page.Images),
  nameOf: ({ Name }) => Name,
  status: ({ State }) => (State === 'deregistered' ? 'gone' : 'ready'),
  dependsOn: () => [uses(snapshots, snapshotIdsOf)],
  keptBecause: () => KEPT_AS_A_BACKUP,
  // One that was made from an instance came with its snapshots. One that was registered only names some.
  remove: (ec2, { ImageId, SourceInstanceId }) =>
    ec2.call('DeregisterImage', { ImageId, DeleteAssociatedSnapshots: SourceInstanceId ? true : undefined }),
})
