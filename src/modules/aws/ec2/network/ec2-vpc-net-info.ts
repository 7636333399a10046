import { vpcs } from '../../../../aws/ec2/vpc.ts'
import { awsModule } from '../../aws-module.ts'
import { filters } from '../../shared-params.ts'
import { idsParam, listedFields, listResources } from '../listing.ts'
import { dnsSettings } from './ec2-vpc-net.ts'

export const ec2VpcNetInfo = awsModule({
  name: 'ec2_vpc_net_info',
  aliases: ['ec2_vpc_net_facts'],
  summary: 'List VPCs.',
  manages: [],
  params: { vpc_ids: idsParam(), filters: filters().default([]) },
  async run(aws, args) {
    const described = (await listResources(aws, vpcs, args.filters, args.vpc_ids)).map(async (vpc) => {
      const { support, hostnames } = await dnsSettings(aws.ec2, vpc.VpcId)
      return { ...listedFields(vpc), id: vpc.VpcId, enable_dns_support: support, enable_dns_hostnames: hostnames }
    })
    return { changed: false, vpcs: await Promise.all(described) }
  },
})
