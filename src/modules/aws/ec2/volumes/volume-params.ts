import { type Arguments, boolean, integer, oneOf, text } from '../../../sdk/params.ts'
import { tagParams } from '../../shared-params.ts'

export const volumeParams = {
  id: text(),
  name: text().describe('Its Name tag, by which it is found again.'),
  instance: text().describe('The instance to attach it to, or `None` to detach it.'),
  device_name: text().describe('/dev/sdf by default, and /dev/xvdf for Windows.'),
  delete_on_termination: boolean().describe('False by default. If false is written out, `down` keeps the volume too.'),
  zone: text().aliases('availability_zone', 'aws_zone', 'ec2_zone'),
  volume_size: integer().strict(),
  volume_type: oneOf('standard', 'gp2', 'gp3', 'io1', 'io2', 'st1', 'sc1').describe('`standard` for a new volume.'),
  iops: integer(),
  throughput: integer(),
  multi_attach: boolean(),
  encrypted: boolean().default(false),
  kms_key_id: text(),
  snapshot: text(),
  outpost_arn: text(),
  modify_volume: boolean().default(false).describe('Change the size, type and speed of a volume that exists.'),
  state: oneOf('present', 'absent', 'list')
    .default('present')
    .describe("The old `list` gives `volumes`: all, or an instance's."),
  ...tagParams,
}

export type VolumeArgs = Arguments<typeof volumeParams>

export const detaches = ({ instance }: VolumeArgs) => instance === 'None' || instance === ''
