import type { Volume } from '@aws-sdk/client-ec2'
import type { Kind } from './kind.ts'

export const volumes: Kind<Volume> = {
  label: 'volume',
  type: 'volume',
  idPrefix: 'vol',
  idFilter: 'volume-id',
  idOf: ({ VolumeId = '' }) => VolumeId,
  list: (ec2, Filters) =>
    ec2.list('DescribeVolumes', { Filters }, (page) =>
      page.Volumes?.filter(({ State }) => State !== 'deleting' && State !== 'deleted'),
    ),
  async remove(ec2, { VolumeId }) {
    await ec2.call('DeleteVolume', { VolumeId })
  },
}
