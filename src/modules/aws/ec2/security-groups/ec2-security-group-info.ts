import { securityGroups } from '../../../../aws/ec2/security-group.ts'
import { awsModule } from '../../aws-module.ts'
import { filters } from '../../shared-params.ts'
import { listedFields, listResources } from '../listing.ts'

export const ec2SecurityGroupInfo = awsModule({
  name: 'ec2_security_group_info',
  aliases: ['ec2_group_info', 'ec2_group_facts'],
  summary: 'List security groups.',
  manages: [],
  params: { filters: filters().default([]) },
  run: async (aws, args) => ({
    changed: false,
    security_groups: (await listResources(aws, securityGroups, args.filters)).map(listedFields),
  }),
})
