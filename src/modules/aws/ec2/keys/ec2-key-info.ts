import { exactly } from '../../../../aws/ec2/filters.ts'
import { keyPairs } from '../../../../aws/ec2/key-pair.ts'
import { unlessEmpty } from '../../../../core/lists.ts'
import { boolean } from '../../../sdk/params.ts'
import { awsModule } from '../../aws-module.ts'
import { filters } from '../../shared-params.ts'
import { idsParam, listedFields, listResources } from '../listing.ts'

export const ec2KeyInfo = awsModule({
  name: 'ec2_key_info',
  summary: 'List key pairs.',
  manages: [],
  params: {
    names: idsParam(),
    ids: idsParam(),
    filters: filters().default([]),
    include_public_key: boolean().default(false),
  },
  async run(aws, args) {
    const named = exactly({ 'key-name': unlessEmpty(args.names) })
    const found = await listResources(aws, keyPairs, [...args.filters, ...named], args.ids)
    const shown = found.map(({ PublicKey, ...pair }) => ({
      ...listedFields(pair),
      public_key: args.include_public_key ? PublicKey : undefined,
    }))
    return { changed: false, keypairs: shown }
  },
})
