import type { Tag } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { invalidValue } from '../errors.ts'
import { TAG_FILTERS } from '../filters.ts'
import { page } from '../listing.ts'
import type { Snapshot, Volume } from '../records.ts'
import type { Region } from '../region.ts'
import type { Handlers } from './handlers.ts'
import { withChanges } from './permissions.ts'
import { tagsFor } from './tags.ts'

const FILTERS = {
  ...TAG_FILTERS,
  description: 'Description',
  encrypted: 'Encrypted',
  'owner-id': 'OwnerId',
  progress: 'Progress',
  'snapshot-id': 'SnapshotId',
  'start-time': 'StartTime',
  status: 'State',
  'storage-tier': 'StorageTier',
  'volume-id': 'VolumeId',
  'volume-size': 'VolumeSize',
}

export function addSnapshot(region: Region, volume: Volume, Description: string, Tags: Tag[] | undefined): Snapshot {
  const { clock, bootSeconds } = region.world
  const snapshot = region.snapshots.add((id) => ({
    ...{ id, Description, Tags, permissions: [] },
    SnapshotId: id,
    VolumeId: volume.id,
    VolumeSize: volume.Size,
    Encrypted: volume.Encrypted,
    OwnerId: region.accountId,
    StartTime: clock.date(),
    State: 'pending',
    Progress: '',
    StorageTier: 'standard',
  }))
  clock.after(bootSeconds / 4, () => Object.assign(snapshot, { State: 'completed', Progress: '100%' }))
  return snapshot
}

export const imageUsing = (region: Region, { id }: Snapshot) =>
  region.images.all().find(({ BlockDeviceMappings }) => BlockDeviceMappings?.some(({ Ebs }) => Ebs?.SnapshotId === id))

export const snapshotActions = {
  CreateSnapshot: (region, request) =>
    addSnapshot(region, region.volumes.get(request.VolumeId), request.Description ?? '', tagsFor(request, 'snapshot')),

  /** An account sees only its own. */
  DescribeSnapshots(region, request) {
    const { SnapshotIds: ids, OwnerIds = ['self'], RestorableByUserIds = ['self'] } = request
    const isOwn = (id: string) => id === 'self' || id === region.accountId
    const isRestorable = ({ permissions }: Snapshot) =>
      RestorableByUserIds.some((id) => isOwn(id) || permissions.some(({ UserId, Group }) => id === (UserId ?? Group)))
    const snapshots = region.snapshots.select(ids).filter((each) => OwnerIds.some(isOwn) && isRestorable(each))
    const { items, NextToken } = page(region, request, { items: snapshots, filters: FILTERS, ids })
    return { Snapshots: items, NextToken }
  },

  DeleteSnapshot(region, { SnapshotId }) {
    const snapshot = region.snapshots.get(SnapshotId)
    const image = imageUsing(region, snapshot)
    if (image) throw new ApiError('InvalidSnapshot.InUse', `The snapshot ${SnapshotId} is in use by ${image.id}`)
    region.snapshots.remove(snapshot)
  },

  DescribeSnapshotAttribute(region, { SnapshotId, Attribute }) {
    const { permissions } = region.snapshots.get(SnapshotId)
    return Attribute === 'productCodes'
      ? { SnapshotId, ProductCodes: [] }
      : { SnapshotId, CreateVolumePermissions: permissions }
  },

  ModifySnapshotAttribute(region, { SnapshotId, CreateVolumePermission }) {
    const snapshot = region.snapshots.get(SnapshotId)
    if (!CreateVolumePermission) throw invalidValue('The sandbox needs CreateVolumePermission')
    snapshot.permissions = withChanges(snapshot.permissions, CreateVolumePermission)
  },
} satisfies Handlers
