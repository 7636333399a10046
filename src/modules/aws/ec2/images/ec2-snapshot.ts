import type { Snapshot, Volume } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../aws/ec2/filters.ts'
import type { Ec2 } from '../../../../aws/ec2/service.ts'
import { snapshots } from '../../../../aws/ec2/snapshot.ts'
import { volumes } from '../../../../aws/ec2/volume.ts'
import { isPlaceholder, placeholderId } from '../../../../aws/placeholders.ts'
import { waitFor } from '../../../../aws/runtime/wait.ts'
import { tagOf } from '../../../../aws/tags.ts'
import { MusterError } from '../../../../core/errors.ts'
import type { Arguments } from '../../../sdk/params.ts'
import { boolean, integer, listOf, oneOf, text } from '../../../sdk/params.ts'
import { atMostOne, ParameterError } from '../../../sdk/read-arguments.ts'
import type { Aws } from '../../aws-module.ts'
import { awsModule } from '../../aws-module.ts'
import { create } from '../../create.ts'
import { refuseEmpty, requireOneOf } from '../../identity.ts'
import { isOurs, refuseUnlessOurs, remove, update } from '../../lifecycle.ts'
import { findNamed, nameOf, requireNamed } from '../../named.ts'
import { resourceFields } from '../../results.ts'
import { tags } from '../../shared-params.ts'
import { liveInstance } from '../device.ts'
import { permissionsFor, sharingChanges } from './sharing.ts'

const params = {
  volume_id: text(),
  instance_id: text().describe('With `device_name`, in place of `volume_id`.'),
  device_name: text(),
  description: text(),
  snapshot_tags: tags().describe("The volume's Name is added."),
  last_snapshot_min_age: integer().default(0).describe('In minutes. A snapshot of the volume that is younger will do.'),
  wait: boolean().default(true),
  wait_timeout: integer().default(600),
  snapshot_id: text().describe('The one to remove or to share.'),
  modify_create_vol_permission: boolean().default(false),
  purge_create_vol_permission: boolean().default(false),
  user_ids: listOf(text()),
  group_names: listOf(oneOf('all')),
  state: oneOf('present', 'absent').default('present'),
}

type Args = Arguments<typeof params>

export const ec2Snapshot = awsModule({
  name: 'ec2_snapshot',
  summary: 'Take, share or remove a snapshot of a volume.',
  manages: [snapshots],
  notes: [
    'Every run takes another, under `up` and in each batch of a roll too, unless `last_snapshot_min_age` says otherwise.',
    "A stack's snapshots outlive it. Only `down --delete-volumes` removes them.",
  ],
  params,

  prepare(args) {
    refuseEmpty(args, 'volume_id', 'instance_id', 'device_name', 'snapshot_id')
    atMostOne(args, 'snapshot_id', 'volume_id', 'instance_id')
    atMostOne(args, 'user_ids', 'group_names')
    if (args.state === 'absent' || args.modify_create_vol_permission)
      requireOneOf(args, 'say which snapshot is meant', 'snapshot_id')
    else requireOneOf(args, 'say which volume is meant', 'volume_id', 'instance_id')
    if (args.instance_id) requireOneOf(args, 'say which volume of the instance is meant', 'device_name')
    if (args.device_name) requireOneOf(args, 'use device_name', 'instance_id')
    if (!args.modify_create_vol_permission && (args.user_ids || args.group_names || args.purge_create_vol_permission)) {
      throw new ParameterError('state', 'sharing a snapshot needs "modify_create_vol_permission: true"')
    }
  },

  async run(aws, args) {
    const { snapshot_id: id = '' } = args
    if (args.state === 'absent') {
      const found = await findNamed(aws, snapshots, id)
      if (found) await remove(aws, snapshots, found, nameOf(snapshots, found))
      return { changed: found !== undefined }
    }
    const { changed, resource } = await (id
      ? share(aws, args, await requireNamed(aws, snapshots, id))
      : take(aws, args))
    const snapshot =
      args.wait && !id && !aws.task.check ? await untilCompleted(aws, resource, args.wait_timeout) : resource
    const fields = resourceFields(snapshot)
    return { changed, ...fields, snapshots: [fields] }
  },
})

async function volumeOf(aws: Aws, { volume_id, instance_id = '', device_name }: Args): Promise<Volume> {
  if (volume_id) return isPlaceholder(volume_id) ? { VolumeId: volume_id } : requireNamed(aws, volumes, volume_id)
  const { BlockDeviceMappings = [] } = await liveInstance(aws, instance_id)
  if (isPlaceholder(instance_id)) return { VolumeId: placeholderId('vol') }
  const id = BlockDeviceMappings.find(({ DeviceName }) => DeviceName === device_name)?.Ebs?.VolumeId
  if (id) return requireNamed(aws, volumes, id)
  throw new MusterError(`instance ${instance_id} has no volume at ${device_name}`, {
    hint: `It has ${BlockDeviceMappings.map(({ DeviceName }) => DeviceName).join(', ')}.`,
  })
}

async function take(aws: Aws, args: Args) {
  const volume = await volumeOf(aws, args)
  const { VolumeId } = volume
  const list = () => snapshots.list(aws.ec2, exactly({ 'volume-id': VolumeId }))
  const startOf = ({ StartTime }: Snapshot) => StartTime?.getTime() ?? 0
  const earlier = (await list()).sort((a, b) => startOf(b) - startOf(a))
  // The task stands for all that it took before, too.
  for (const each of aws.stack ? earlier.filter((each) => isOurs(aws, each)) : []) {
    await update(aws, snapshots, each, { name: nameOf(snapshots, each) })
  }
  const newest = earlier.find(({ State }) => State !== 'error')
  const isRecent =
    newest && args.last_snapshot_min_age > 0 && Date.now() - startOf(newest) < args.last_snapshot_min_age * 60_000
  if (isRecent) return { changed: false, resource: newest }

  const volumeName = tagOf(volume, 'Name')
  const tags = new Map([...(volumeName ? [['Name', volumeName] as const] : []), ...(args.snapshot_tags ?? [])])
  const settings = { VolumeId, Description: args.description }
  const resource = await create<Snapshot>(aws, snapshots, {
    name: tags.get('Name') ?? `of ${VolumeId}`,
    tags,
    conflicts: [],
    find: async () => (await list()).find(({ SnapshotId }) => !earlier.some((each) => each.SnapshotId === SnapshotId)),
    send: (tags) =>
      aws.ec2.call('CreateSnapshot', { ...settings, TagSpecifications: snapshots.tagSpecifications(tags) }),
    planned: (SnapshotId, Tags) => ({ ...settings, SnapshotId, Tags, VolumeSize: volume.Size, State: 'completed' }),
  })
  return { changed: true, resource }
}

function untilCompleted({ session, task }: Aws, snapshot: Snapshot, seconds: number): Promise<Snapshot> {
  return waitFor(session, `snapshot ${snapshot.SnapshotId} to be completed`, seconds, async () => {
    const now = await snapshots.refresh(session, snapshot)
    if (now?.State === 'error') throw new MusterError(`snapshot ${now.SnapshotId} has failed: ${now.StateMessage}`)
    if (now?.State === 'completed') return now
    return void task.waiting(`for snapshot ${snapshot.SnapshotId}, which is at ${now?.Progress || '0%'}`)
  })
}

export async function sharedWith(ec2: Ec2, { SnapshotId }: Snapshot) {
  if (isPlaceholder(SnapshotId)) return []
  const attribute = await ec2.call('DescribeSnapshotAttribute', { SnapshotId, Attribute: 'createVolumePermission' })
  return attribute.CreateVolumePermissions ?? []
}

async function share(aws: Aws, args: Args, snapshot: Snapshot) {
  const found = await sharedWith(aws.ec2, snapshot)
  const wanted = [
    ...permissionsFor(args.user_ids, args.group_names),
    ...(args.purge_create_vol_permission ? [] : found),
  ]
  const changes = sharingChanges(found, wanted, (CreateVolumePermission) =>
    aws.ec2.call('ModifySnapshotAttribute', { SnapshotId: snapshot.SnapshotId, CreateVolumePermission }),
  )
  if (changes.length > 0) refuseUnlessOurs(aws, snapshots, snapshot, 'change who may use it')
  return update(aws, snapshots, snapshot, { name: nameOf(snapshots, snapshot), changes })
}
