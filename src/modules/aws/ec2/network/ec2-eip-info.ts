import { addresses } from '../../../../aws/ec2/address.ts'
import { awsModule } from '../../aws-module.ts'
import { filters } from '../../shared-params.ts'
import { listedFields, listResources } from '../listing.ts'

export const ec2EipInfo = awsModule({
  name: 'ec2_eip_info',
  aliases: ['ec2_eip_facts'],
  summary: 'List Elastic IPs.',
  manages: [],
  params: { filters: filters().default([]) },
  run: async (aws, args) => ({
    changed: false,
    addresses: (await listResources(aws, addresses, args.filters)).map(listedFields),
  }),
})
