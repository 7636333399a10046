import type { DescribeImagesRequest, Image } from '@aws-sdk/client-ec2'
import type { Ec2 } from '../../../../aws/ec2/service.ts'
import { ignoring } from '../../../../aws/runtime/errors.ts'
import { unlessEmpty } from '../../../../core/lists.ts'
import { boolean, listOf, text } from '../../../sdk/params.ts'
import { type Aws, awsModule } from '../../aws-module.ts'
import { resourceFields, snakeCase } from '../../results.ts'
import { filters } from '../../shared-params.ts'

/** Oldest first. */
export async function findImages({ ec2, task }: Aws, query: DescribeImagesRequest): Promise<Image[]> {
  const { Owners, ImageIds, ExecutableUsers, Filters = [] } = query
  const trusted = Filters.some(({ Name = '' }) => /^(owner-|image-id$|tag[:-]|product-code$)/.test(Name))
  if (!Owners && !ImageIds && !ExecutableUsers && !trusted) {
    task.warn(
      'this image search names no owner',
      'Anyone can publish an image under any name. Say whose images you mean.',
    )
  }
  const images = await ec2
    .list('DescribeImages', query, (page) => page.Images)
    .catch(ignoring('InvalidAMIID.NotFound', 'InvalidAMIID.Unavailable'))
  return (images ?? []).sort((a, b) => (a.CreationDate ?? '').localeCompare(b.CreationDate ?? ''))
}

/** EC2 tells them only to the image's owner. */
async function launchPermissions(ec2: Ec2, { ImageId }: Image) {
  const attribute = await ec2
    .call('DescribeImageAttribute', { ImageId, Attribute: 'launchPermission' })
    .catch(ignoring('AuthFailure'))
  return attribute?.LaunchPermissions?.map(snakeCase)
}

export const ec2AmiInfo = awsModule({
  name: 'ec2_ami_info',
  aliases: ['ec2_ami_facts'],
  summary: 'List machine images, oldest first.',
  manages: [],
  params: {
    image_ids: listOf(text()).aliases('image_id'),
    owners: listOf(text()).aliases('owner'),
    executable_users: listOf(text()).aliases('executable_user'),
    filters: filters(),
    describe_image_attributes: boolean().default(false),
  },
  async run(aws, args) {
    const images = await findImages(aws, {
      ImageIds: unlessEmpty(args.image_ids),
      Owners: unlessEmpty(args.owners),
      ExecutableUsers: unlessEmpty(args.executable_users),
      Filters: args.filters,
    })
    const described = images.map(async (image) => ({
      ...resourceFields(image, 'all tags'),
      launch_permissions: args.describe_image_attributes ? await launchPermissions(aws.ec2, image) : undefined,
    }))
    return { changed: false, images: await Promise.all(described) }
  },
})
