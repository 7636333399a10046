import { stsService } from '../../../aws/sts/service.ts'
import { awsModule } from '../aws-module.ts'

export const awsCallerInfo = awsModule({
  name: 'aws_caller_info',
  aliases: ['aws_caller_facts'],
  summary: 'Say whose the credentials are.',
  manages: [],
  notes: ['There is no `account_alias`, as for a caller who may not read it.'],
  service: stsService,
  params: {},
  async run({ session }) {
    const { Account, Arn, UserId } = await session.api(stsService).call('GetCallerIdentity', {})
    return { changed: false, account: Account, arn: Arn, user_id: UserId }
  },
})
