import { accountOf } from '../../../../aws/ec2/account.ts'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { unlessEmpty } from '../../../../core/lists.ts'
import { integer, text } from '../../../sdk/params.ts'
import { awsModule } from '../../aws-module.ts'
import { snakeCase } from '../../results.ts'
import { filters } from '../../shared-params.ts'
import { idsParam, listedFields } from '../listing.ts'
import { sharedWith } from './ec2-snapshot.ts'

export const ec2SnapshotInfo = awsModule({
  name: 'ec2_snapshot_info',
  aliases: ['ec2_snapshot_facts'],
  summary: 'List snapshots.',
  manages: [],
  params: {
    snapshot_ids: idsParam(),
    owner_ids: idsParam(),
    restorable_by_user_ids: idsParam(),
    filters: filters().default([]),
    max_results: integer().describe('Gives one page, and `next_token_id` if there are more.'),
    next_token_id: text(),
  },

  async run({ ec2 }, args) {
    const query = {
      Filters: [...args.filters, ...exactly({ 'snapshot-id': unlessEmpty(args.snapshot_ids) })],
      OwnerIds: unlessEmpty(args.owner_ids),
      RestorableByUserIds: unlessEmpty(args.restorable_by_user_ids),
    }
    const paging = { MaxResults: args.max_results, NextToken: args.next_token_id }
    const { Snapshots = [], NextToken } =
      args.max_results || args.next_token_id
        ? await ec2.call('DescribeSnapshots', { ...query, ...paging, Filters: unlessEmpty(query.Filters) })
        : { Snapshots: await ec2.list('DescribeSnapshots', query, (page) => page.Snapshots), NextToken: undefined }
    // Each costs a call, and EC2 answers only the owner.
    const asksForOwn = Snapshots.length > 0 && (query.Filters.length > 0 || query.OwnerIds)
    const account = asksForOwn ? await accountOf(ec2) : undefined
    const shown = Snapshots.map(async (each) => ({
      ...listedFields(each),
      create_volume_permissions:
        account && each.OwnerId === account ? (await sharedWith(ec2, each)).map(snakeCase) : undefined,
    }))
    return { changed: false, snapshots: await Promise.all(shown), next_token_id: NextToken ?? null }
  },
})
