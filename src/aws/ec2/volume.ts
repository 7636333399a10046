import type { Volume } from '@aws-sdk/client-ec2'
import { TAG } from '../../core/ownership.ts'
import { tagOf } from '../tags.ts'
import { type Ec2Kind, ec2Kind } from './kind.ts'

const attachedTo = ({ Attachments = [] }: Volume) => Attachments.map(({ InstanceId }) => InstanceId)

export const volumes: Ec2Kind<Volume> = ec2Kind<Volume>({
  label: 'volume',
  topic: 'machines',
  type: 'volume',
  idPrefix: 'vol',
  idFilter: 'volume-id',
  idOf: ({ VolumeId = '' }) => VolumeId,
  list: (ec2, Filters) =>
    ec2.list('DescribeVolumes', { Filters }, (page) =>
      page.Volumes?.filter(({ State }) => State !== 'deleting' && State !== 'deleted'),
    ),
  dependsOn: () => [],
  knownAs: attachedTo,
  madeFor: (volume) => (tagOf(volume, TAG.launch) ? attachedTo(volume) : []),
  keptBecause: (volume) =>
    tagOf(volume, TAG.keep) === undefined
      ? undefined
      : 'it was made to outlive its instance; "down --delete-volumes" removes it',
  remove: (ec2, { VolumeId }) => ec2.call('DeleteVolume', { VolumeId }),
})
