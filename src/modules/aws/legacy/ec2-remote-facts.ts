import { awsModule } from '../aws-module.ts'
import { describe } from '../ec2/instances/select.ts'
import { filters } from '../shared-params.ts'
import { remoteFactsFields } from './old-results.ts'

export const ec2RemoteFacts = awsModule({
  name: 'ec2_remote_facts',
  summary: 'List instances, in the shape that Ansible 2.3 gave.',
  manages: [],
  params: { filters: filters().default([]) },
  async run(aws, { filters }) {
    const found = await describe(aws, filters)
    return { changed: false, instances: found.map((instance) => remoteFactsFields(instance, aws.ec2.region)) }
  },
})
