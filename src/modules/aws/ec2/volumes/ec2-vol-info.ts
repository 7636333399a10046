import { volumes } from '../../../../aws/ec2/volume.ts'
import { tagsOf } from '../../../../aws/tags.ts'
import { awsModule } from '../../aws-module.ts'
import { filters } from '../../shared-params.ts'
import { listResources } from '../listing.ts'
import { volumeFields } from './volume-fields.ts'

export const ec2VolInfo = awsModule({
  name: 'ec2_vol_info',
  aliases: ['ec2_vol_facts'],
  summary: 'List EBS volumes.',
  manages: [],
  params: { filters: filters().default([]) },
  async run(aws, args) {
    const found = await listResources(aws, volumes, args.filters)
    const shown = found.map((each) => ({
      ...volumeFields(each),
      region: aws.ec2.region,
      throughput: each.Throughput,
      tags: tagsOf(each),
    }))
    return { changed: false, volumes: shown }
  },
})
