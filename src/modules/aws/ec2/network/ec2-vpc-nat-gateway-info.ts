import { natGateways } from '../../../../aws/ec2/nat-gateway.ts'
import { awsModule } from '../../aws-module.ts'
import { filters } from '../../shared-params.ts'
import { idsParam, listedFields, listResources } from '../listing.ts'

export const ec2VpcNatGatewayInfo = awsModule({
  name: 'ec2_vpc_nat_gateway_info',
  aliases: ['ec2_vpc_nat_gateway_facts'],
  summary: 'List NAT gateways.',
  manages: [],
  params: { nat_gateway_ids: idsParam(), filters: filters().default([]) },
  async run(aws, args) {
    const found = await listResources(aws, natGateways, args.filters, args.nat_gateway_ids)
    return { changed: false, result: found.map(listedFields) }
  },
})
