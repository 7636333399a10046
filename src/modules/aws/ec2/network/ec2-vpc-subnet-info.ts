import { subnets } from '../../../../aws/ec2/subnet.ts'
import { awsModule } from '../../aws-module.ts'
import { filters } from '../../shared-params.ts'
import { idsParam, listedFields, listResources } from '../listing.ts'

export const ec2VpcSubnetInfo = awsModule({
  name: 'ec2_vpc_subnet_info',
  aliases: ['ec2_vpc_subnet_facts'],
  summary: 'List subnets.',
  manages: [],
  params: { subnet_ids: idsParam().aliases('subnet_id'), filters: filters().default([]) },
  async run(aws, args) {
    const found = await listResources(aws, subnets, args.filters, args.subnet_ids)
    return { changed: false, subnets: found.map((subnet) => ({ ...listedFields(subnet), id: subnet.SubnetId })) }
  },
})
