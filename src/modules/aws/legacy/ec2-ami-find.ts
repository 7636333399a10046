import type { Filter, Image } from '@aws-sdk/client-ec2'
import { tagOf, tagsOf } from '../../../aws/tags.ts'
import { MusterError } from '../../../core/errors.ts'
import { unlessEmpty } from '../../../core/lists.ts'
import { type Arguments, boolean, integer, listOf, oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { awsModule } from '../aws-module.ts'
import { findImages } from '../ec2/images/ec2-ami-info.ts'
import { tags } from '../shared-params.ts'

const params = {
  owner: listOf(text()),
  name: text(),
  ami_id: listOf(text()),
  ami_tags: tags().aliases('search_tags', 'image_tags'),
  architecture: text(),
  hypervisor: text(),
  is_public: boolean(),
  platform: text(),
  product_code: text(),
  root_device_type: text(),
  virtualization_type: text(),
  state: text().default('available'),
  sort: oneOf(
    'name',
    'description',
    'tag',
    'architecture',
    'creationDate',
    'hypervisor',
    'is_public',
    'location',
    'owner_id',
    'platform',
    'root_device_name',
    'root_device_type',
    'state',
    'virtualization_type',
  ),
  sort_tag: text(),
  sort_order: oneOf('ascending', 'descending').default('ascending'),
  sort_start: integer(),
  sort_end: integer(),
  no_result_action: oneOf('success', 'fail').default('success'),
}
type Args = Arguments<typeof params>

export const ec2AmiFind = awsModule({
  name: 'ec2_ami_find',
  summary: 'Search for machine images, as Ansible did before 2.9. They are under `results`.',
  manages: [],
  params,
  prepare({ sort, sort_tag }) {
    if (sort === 'tag' && !sort_tag) throw new ParameterError('sort', '"sort: tag" needs sort_tag')
  },
  async run(aws, args) {
    const images = await findImages(aws, {
      Owners: unlessEmpty(args.owner),
      ImageIds: unlessEmpty(args.ami_id),
      Filters: filtersOf(args),
    })
    if (images.length === 0 && args.no_result_action === 'fail') {
      throw new MusterError(`no image in ${aws.ec2.region} matches`)
    }
    const { sort, sort_tag = '', sort_order, sort_start, sort_end } = args
    const key = (image: Image) =>
      String((sort === 'tag' ? tagOf(image, sort_tag) : fieldsOf(image)[sort ?? 'creationDate']) ?? '')
    const direction = sort_order === 'ascending' ? 1 : -1
    images.sort((a, b) => direction * (Number(key(a) > key(b)) - Number(key(a) < key(b))))
    return { changed: false, results: images.slice(sort_start, sort_end).map(fieldsOf) }
  },
})

function filtersOf(args: Args): Filter[] {
  const wanted = Object.entries({
    name: args.name,
    state: args.state,
    architecture: args.architecture,
    hypervisor: args.hypervisor,
    platform: args.platform,
    'is-public': args.is_public?.toString(),
    'product-code': args.product_code,
    'root-device-type': args.root_device_type,
    'virtualization-type': args.virtualization_type,
    ...Object.fromEntries([...(args.ami_tags ?? [])].map(([key, value]) => [`tag:${key}`, value])),
  })
  return wanted.flatMap(([Name, value]) => (value === undefined ? [] : [{ Name, Values: [value] }]))
}

const fieldsOf = (image: Image) => ({
  ami_id: image.ImageId,
  name: image.Name ?? null,
  description: image.Description ?? null,
  creationDate: image.CreationDate,
  owner_id: image.OwnerId,
  architecture: image.Architecture,
  hypervisor: image.Hypervisor,
  is_public: image.Public,
  location: image.ImageLocation,
  platform: image.Platform ?? null,
  root_device_name: image.RootDeviceName,
  root_device_type: image.RootDeviceType,
  state: image.State,
  virtualization_type: image.VirtualizationType,
  tags: tagsOf(image),
  block_device_mapping: Object.fromEntries(
    (image.BlockDeviceMappings ?? []).map(({ DeviceName, Ebs = {} }) => [
      DeviceName,
      {
        size: Ebs.VolumeSize ?? null,
        snapshot_id: Ebs.SnapshotId ?? null,
        volume_type: Ebs.VolumeType ?? null,
        encrypted: Ebs.Encrypted ?? null,
        delete_on_termination: Ebs.DeleteOnTermination ?? false,
      },
    ]),
  ),
})
