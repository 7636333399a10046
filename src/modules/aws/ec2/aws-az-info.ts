import { awsModule } from '../aws-module.ts'
import { snakeCase } from '../results.ts'
import { filters } from '../shared-params.ts'

export const awsAzInfo = awsModule({
  name: 'aws_az_info',
  aliases: ['aws_az_facts'],
  summary: "List the region's availability zones.",
  manages: [],
  params: { filters: filters() },
  async run({ ec2 }, args) {
    const zones = await ec2.list(
      'DescribeAvailabilityZones',
      { Filters: args.filters },
      (page) => page.AvailabilityZones,
    )
    return { changed: false, availability_zones: zones.map(snakeCase) }
  },
})
