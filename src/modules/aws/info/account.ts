import { awsModule } from '../aws-module.ts'
import { snakeCase } from '../results.ts'
import { filters } from '../shared-params.ts'

export const awsAzInfo = awsModule({
  name: 'aws_az_info',
  aliases: ['aws_az_facts'],
  summary: "List the region's availability zones.",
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

export const awsRegionInfo = awsModule({
  name: 'aws_region_info',
  aliases: ['aws_region_facts'],
  summary: 'List the regions that the account can use.',
  params: { filters: filters() },
  async run({ ec2 }, args) {
    const regions = await ec2.list('DescribeRegions', { Filters: args.filters }, (page) => page.Regions)
    return { changed: false, regions: regions.map(snakeCase) }
  },
})

export const awsCallerInfo = awsModule({
  name: 'aws_caller_info',
  aliases: ['aws_caller_facts'],
  summary: 'Say whose the credentials are.',
  notes: ['There is no `account_alias`, as for a caller who may not read it: muster makes no IAM calls.'],
  params: {},
  async run({ ec2 }) {
    const { Account, Arn, UserId } = await ec2.call('GetCallerIdentity', {})
    return { changed: false, account: Account, arn: Arn, user_id: UserId }
  },
})
