import { awsModule } from '../aws-module.ts'
import { snakeCase } from '../results.ts'
import { filters } from '../shared-params.ts'

export const awsRegionInfo = awsModule({
  name: 'aws_region_info',
  aliases: ['aws_region_facts'],
  summary: 'List the regions that the account can use.',
  manages: [],
  params: { filters: filters() },
  async run({ ec2 }, args) {
    const regions = await ec2.list('DescribeRegions', { Filters: args.filters }, (page) => page.Regions)
    return { changed: false, regions: regions.map(snakeCase) }
  },
})
