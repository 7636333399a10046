import { internetGateways } from '../../../../aws/ec2/internet-gateway.ts'
import { boolean } from '../../../sdk/params.ts'
import { awsModule } from '../../aws-module.ts'
import { snakeCase } from '../../results.ts'
import { filters } from '../../shared-params.ts'
import { idsParam, listedFields, listResources } from '../listing.ts'

export const ec2VpcIgwInfo = awsModule({
  name: 'ec2_vpc_igw_info',
  aliases: ['ec2_vpc_igw_facts'],
  summary: 'List internet gateways.',
  manages: [],
  params: {
    internet_gateway_ids: idsParam(),
    filters: filters().default([]),
    convert_tags: boolean().default(true).describe('Give tags as a dictionary, and not as a list of keys and values.'),
  },
  async run(aws, args) {
    const found = await listResources(aws, internetGateways, args.filters, args.internet_gateway_ids)
    const shown = found.map(({ InternetGatewayId, Attachments = [], Tags = [] }) => ({
      InternetGatewayId,
      Attachments,
      Tags,
    }))
    return { changed: false, internet_gateways: shown.map(args.convert_tags ? listedFields : snakeCase) }
  },
})
