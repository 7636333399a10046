import type { Snapshot } from '@aws-sdk/client-ec2'
import { type Ec2Kind, ec2Kind } from './kind.ts'

export const KEPT_AS_A_BACKUP = 'it may be the only copy of its data; "down --delete-volumes" removes it'

/** The account's own. Without an owner, EC2 lists every public one too. */
export const snapshots: Ec2Kind<Snapshot> = ec2Kind<Snapshot>({
  label: 'snapshot',
  topic: 'machines',
  type: 'snapshot',
  idPrefix: 'snap',
  idFilter: 'snapshot-id',
  idOf: ({ SnapshotId = '' }) => SnapshotId,
  list: (ec2, Filters) =>
    ec2.list('DescribeSnapshots', { Filters, OwnerIds: ['self'], MaxResults: 1000 }, (page) => page.Snapshots),
  dependsOn: () => [],
  keptBecause: () => KEPT_AS_A_BACKUP,
  remove: (ec2, { SnapshotId }) => ec2.call('DeleteSnapshot', { SnapshotId }),
})
