import type { Volume } from '@aws-sdk/client-ec2'

/** The keys that ec2_vol and ec2_vol_info share. Unlike other results, they are not EC2's own names. */
export const volumeFields = (volume: Volume) => ({
  id: volume.VolumeId,
  create_time: volume.CreateTime,
  encrypted: volume.Encrypted,
  iops: volume.Iops ?? null,
  size: volume.Size,
  snapshot_id: volume.SnapshotId ?? '',
  status: volume.State,
  type: volume.VolumeType,
  zone: volume.AvailabilityZone,
  attachment_set: (volume.Attachments ?? []).map((attachment) => ({
    attach_time: attachment.AttachTime,
    device: attachment.Device,
    instance_id: attachment.InstanceId,
    status: attachment.State,
    delete_on_termination: attachment.DeleteOnTermination,
  })),
})
