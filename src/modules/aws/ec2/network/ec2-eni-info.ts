import { networkInterfaces } from '../../../../aws/ec2/network-interface.ts'
import { tagOf, tagsOf } from '../../../../aws/tags.ts'
import { text } from '../../../sdk/params.ts'
import { awsModule } from '../../aws-module.ts'
import { refuseEmpty } from '../../identity.ts'
import { filters } from '../../shared-params.ts'
import { listedFields, listResources } from '../listing.ts'

export const ec2EniInfo = awsModule({
  name: 'ec2_eni_info',
  aliases: ['ec2_eni_facts'],
  summary: 'List network interfaces.',
  manages: [],
  params: { eni_id: text(), filters: filters().default([]) },
  prepare: (args) => refuseEmpty(args, 'eni_id'),

  async run(aws, args) {
    const found = await listResources(aws, networkInterfaces, args.filters, args.eni_id ? [args.eni_id] : [])
    const shown = found.map((each) => ({
      ...listedFields(each),
      id: each.NetworkInterfaceId,
      name: tagOf(each, 'Name'),
      tag_set: tagsOf(each),
    }))
    return { changed: false, network_interfaces: shown }
  },
})
