import { tagsOf } from '../../../aws/tags.ts'
import { text } from '../../sdk/params.ts'
import { awsModule } from '../aws-module.ts'
import { refuseEmpty } from '../identity.ts'
import { tagsOn } from './ec2-tag.ts'

export const ec2TagInfo = awsModule({
  name: 'ec2_tag_info',
  summary: 'List the tags of any EC2 resource.',
  manages: [],
  params: { resource: text().required() },
  prepare: (args) => refuseEmpty(args, 'resource'),
  run: async (aws, { resource }) => ({ changed: false, tags: tagsOf(await tagsOn(aws, resource)) }),
})
